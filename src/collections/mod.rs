//! Containers that several stages share. Nothing here knows of pages or people.

mod id_table;
mod nearest_first;

pub(crate) use id_table::{IdTable, Vacancy};
pub(crate) use nearest_first::NearestFirst;

/// Declares a position in one particular table, so that it cannot be used on another.
///
/// It has 32 bits, since a large circle holds tens of millions of them.
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(bytemuck::Pod, bytemuck::Zeroable, serde::Serialize, serde::Deserialize)]
        #[repr(transparent)]
        $visibility struct $name(u32);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index.try_into().expect("memory runs out before an index does"))
            }
        }

        impl From<$name> for usize {
            fn from(index: $name) -> Self {
                index.0 as usize
            }
        }
    };
}
pub(crate) use index_type;
