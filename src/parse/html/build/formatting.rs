//! Formatting elements such as `a` and `b`, which outlive the blocks they were opened in.

use super::Builder;
use super::active_formatting::{ActiveElement, Slot};
use super::order::Rank;
use super::stack::{Depth, OpenElement};
use super::tables::holds_only_parts;
use crate::parse::html::Tag;
use crate::parse::html::tree::NodeId;

/// The most formatting elements that are active at once, which bounds the searches here.
const MAX_ACTIVE: usize = 32;
/// The standard's "Noah's Ark clause": only so many identical elements are active at once.
const MAX_IDENTICAL: usize = 3;
/// The standard's limits on the two loops of the adoption agency algorithm.
const OUTER_LOOP_LIMIT: usize = 8;
const INNER_LOOP_LIMIT: usize = 3;

/// A copy counts as one more for each so many bytes of attributes.
const ATTRIBUTE_BYTES_PER_COPY: usize = 64;
/// The bytes that an attribute counts for beyond its name and value.
const ATTRIBUTE_OVERHEAD: usize = 8;

/// What the inner loop of the adoption agency algorithm leaves.
struct Wrapped {
    /// The outermost copy around the block, or the block itself if nothing was copied.
    outermost: NodeId,
    innermost_copy: Option<NodeId>,
    /// Where the block now is in the stack.
    block_depth: Depth,
}

// Keeping formatting active.
impl Builder<'_> {
    pub(super) fn push_active_formatting(&mut self, id: NodeId) {
        if let Some(slot) = self.slot_to_free_for(id) {
            self.formatting.remove(slot);
        }
        self.formatting.push(id);
    }

    /// The entry that must go before `new` is added: the oldest of too many that are identical to
    /// it, or else the oldest in a full list.
    fn slot_to_free_for(&self, new: NodeId) -> Option<Slot> {
        let active = || self.formatting.newest_first();
        let count = active().count();
        if count < MAX_IDENTICAL {
            return None;
        }
        let mut identical = active().filter(|old| self.are_identical(old.id, new));
        let oldest = match identical.nth(MAX_IDENTICAL - 1) {
            Some(oldest) => oldest,
            None if count >= MAX_ACTIVE => active().last()?,
            None => return None,
        };
        Some(oldest.slot)
    }

    fn are_identical(&self, one: NodeId, other: NodeId) -> bool {
        let one = &self.nodes[one];
        let other = &self.nodes[other];
        one.tag == other.tag
            && Iterator::eq(self.written_attributes(one), self.written_attributes(other))
    }

    fn newest_active(&self, tag: Tag) -> Option<ActiveElement> {
        self.formatting
            .newest_first()
            .find(|active| self.nodes[active.id].tag == tag)
    }

    /// The standard's "reconstruct the active formatting elements": opens copies of those that the
    /// end of a block closed early.
    #[inline(always)]
    pub(super) fn reconstruct_formatting(&mut self) {
        // Nearly always there are none, or the newest is the current element.
        let newest = self.formatting.newest_first().next();
        if newest.is_some_and(|newest| newest.id != self.open.current().id) {
            self.reopen_closed_formatting();
        }
    }

    fn reopen_closed_formatting(&mut self) {
        let oldest_closed = self
            .formatting
            .newest_first()
            .take_while(|active| self.open.depth_of(active.id).is_none())
            .last();
        let mut next = oldest_closed;
        while let Some(closed) = next {
            let Some(copy) = self.open_copy_of(closed.id) else {
                self.formatting.remove_from(closed.slot);
                return;
            };
            self.formatting.replace(closed.slot, copy);
            next = self.formatting.get(closed.slot.next());
        }
    }

    /// Gives nothing if the limit on copies or on depth has been reached.
    fn open_copy_of(&mut self, id: NodeId) -> Option<NodeId> {
        if !self.pay_for_copy(id) {
            return None;
        }
        let copy = self.insert(self.nodes[id]);
        if self.enter(copy) { Some(copy) } else { None }
    }

    /// Charges a copy by the size of its attributes, which readers of the tree will see once more.
    /// Returns false if the page can afford no more copies.
    fn pay_for_copy(&mut self, id: NodeId) -> bool {
        let attribute_bytes: usize = self
            .written_attributes(&self.nodes[id])
            .map(|(name, value)| name.len() + value.len() + ATTRIBUTE_OVERHEAD)
            .sum();
        let cost = 1 + attribute_bytes / ATTRIBUTE_BYTES_PER_COPY;
        self.copies_left = self.copies_left.saturating_sub(cost);
        self.copies_left > 0
    }
}

// Ending formatting.
impl Builder<'_> {
    /// Links do not nest: a new one ends the one before. So it is with `nobr`.
    pub(super) fn end_unclosed_formatting(&mut self, tag: Tag) {
        let Some(unclosed) = self.newest_active(tag) else {
            return;
        };
        self.run_adoption_agency(tag);
        if let Some(slot) = self.formatting.slot_of(unclosed.id) {
            self.formatting.remove(slot);
        }
        if let Some(depth) = self.open.depth_of(unclosed.id) {
            self.open.remove(depth);
        }
    }

    /// The standard's adoption agency algorithm, which ends a formatting element even if blocks
    /// are open inside it. Returns false if no such element is active.
    pub(super) fn run_adoption_agency(&mut self, tag: Tag) -> bool {
        let current = self.open.current();
        if current.tag == tag {
            let was_well_nested = self.formatting.pop_if_newest(current.id);
            if was_well_nested || self.formatting.slot_of(current.id).is_none() {
                self.close_current();
                return true;
            }
        }
        for round in 0..OUTER_LOOP_LIMIT {
            let Some(active) = self.newest_active(tag) else {
                return round > 0;
            };
            let Some(depth) = self.open.depth_of(active.id) else {
                self.formatting.remove(active.slot);
                break;
            };
            let boundary = self.open.find_inward(depth, OpenElement::bounds_scope);
            if boundary.is_some() {
                break;
            }
            let furthest_block = self.open.find_inward(depth, OpenElement::is_special);
            if let Some(block_depth) = furthest_block
                && self.pay_for_copy(active.id)
            {
                self.move_block_out(depth, block_depth);
            } else {
                self.formatting.remove(active.slot);
                self.close_at(depth);
                break;
            }
        }
        true
    }

    /// Turns `<b><p>x` into `<b></b><p><b>x`, given the depths of `b` and `p`.
    fn move_block_out(&mut self, formatting_depth: Depth, block_depth: Depth) {
        let original = self.open[formatting_depth];
        let copy = self.wrap_content_of_block(block_depth, original.id);
        let wrapped = self.wrap_block_in_copies(formatting_depth, block_depth);

        let common_ancestor = self.open[formatting_depth.outer()];
        self.move_to_end_of(common_ancestor.id, wrapped.outermost);
        if holds_only_parts(common_ancestor.tag) {
            self.foster_parent(wrapped.outermost);
        }

        // The copy is now the active element. Its place is the standard's "bookmark".
        if let Some(slot) = self.formatting.slot_of(original.id) {
            self.formatting.remove(slot);
            let bookmark = wrapped
                .innermost_copy
                .and_then(|id| self.formatting.slot_of(id))
                .map_or(slot, Slot::next);
            self.formatting.insert(bookmark, copy);
        }
        // Removing the original moves the block out by one, so its depth is now just inside it.
        self.open.remove(formatting_depth);
        let copy = OpenElement {
            id: copy,
            ..original
        };
        self.open.insert(wrapped.block_depth, copy);
    }

    /// Puts a copy of `formatting` between a block and its children, and returns the copy.
    ///
    /// The block's node becomes the copy and a new node the block, so that no child has to move.
    /// The caller gives the block its parent.
    fn wrap_content_of_block(&mut self, block_depth: Depth, formatting: NodeId) -> NodeId {
        let reused = self.open[block_depth].id;
        let block = self.copy_without_parent(reused);
        self.nodes[reused] = self.nodes[formatting];
        self.move_to_end_of(block, reused);
        self.open.replace(block_depth, block);
        if self.form == Some(reused) {
            self.form = Some(block);
        }
        reused
    }

    /// The standard's inner loop, over the open elements between the two depths. The nearest
    /// active ones are copied around the block, and the rest are closed.
    fn wrap_block_in_copies(&mut self, formatting_depth: Depth, block_depth: Depth) -> Wrapped {
        let mut wrapped = Wrapped {
            outermost: self.open[block_depth].id,
            innermost_copy: None,
            block_depth,
        };
        for (round, depth) in Depth::between(formatting_depth, block_depth).enumerate() {
            let id = self.open[depth].id;
            let slot = self.formatting.slot_of(id);
            if let Some(slot) = slot
                && round < INNER_LOOP_LIMIT
            {
                let copy = self.copy_without_parent(id);
                self.formatting.replace(slot, copy);
                self.open.replace(depth, copy);
                self.move_to_end_of(copy, wrapped.outermost);
                wrapped.outermost = copy;
                wrapped.innermost_copy.get_or_insert(copy);
                continue;
            }
            if let Some(slot) = slot {
                self.formatting.remove(slot);
            }
            self.open.remove(depth);
            wrapped.block_depth = wrapped.block_depth.outer();
        }
        wrapped
    }

    /// Copies an element without its content. The copy must then be moved to its place.
    fn copy_without_parent(&mut self, id: NodeId) -> NodeId {
        self.nodes.push_and_get_key(self.nodes[id])
    }

    fn move_to_end_of(&mut self, parent: NodeId, child: NodeId) {
        self.nodes[child].parent = parent;
        self.ranks.insert(child, Rank::last(self.nodes.next_key()));
    }
}
