//! Where people stand on the map. Nothing here is random, so one circle gives one picture.

pub(super) mod discs;
pub(super) mod rings;

pub(super) type Point = [f32; 2];

/// The room that one person needs.
const SPACING: f32 = 20.0;
/// Steps of the golden ratio spread things evenly without a visible pattern.
const GOLDEN_STEP: f32 = 0.618_034;

/// An angle of zero is at the top.
fn point_at(radius: f32, angle: f32) -> Point {
    [radius * angle.sin(), -radius * angle.cos()]
}
