//! A radial tree: a ring for each hop, and everyone near whoever leads to them.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use super::{GOLDEN_STEP, Point, SPACING, point_at};

/// The least room between two rings.
const RING_GAP: f32 = 150.0;
/// Wide bands need wide gaps to be told apart, so the gap grows with the root of the head count.
const GAP_GROWTH: f32 = 4.5;
/// A ring has room for its people this many times over, since they are not spread evenly.
const SPARE_ROOM: f32 = 2.0;
/// The part of a ring that is shared out evenly, so that people without children get a wedge too.
const EVEN_SHARE: f32 = 0.75;
/// A ring with no more people than this is spread evenly, since wedges would leave much of it bare.
const SPARSE_RING: usize = 40;

pub(in crate::output::map) struct Ring {
    pub hops: Option<u32>,
    /// To the middle of the band.
    pub radius: f32,
    /// A crowded ring is a band of several lanes.
    pub width: f32,
}

pub(in crate::output::map) struct Layout {
    /// Each person's x and y.
    pub points: Vec<Point>,
    /// From the centre outward.
    pub rings: Vec<Ring>,
}

/// A position in the list of people.
#[derive(Clone, Copy)]
pub(in crate::output::map) struct NodeId(pub usize);

/// A person in the tree.
pub(in crate::output::map) struct Node {
    pub hops: Option<u32>,
    pub parent: Option<NodeId>,
}

impl Node {
    /// Sorts the rings from the centre outward. People whom no seed leads to are outermost.
    fn ring_key(&self) -> u32 {
        self.hops.unwrap_or(u32::MAX)
    }
}

/// The people on each ring, by [`Node::ring_key`].
type RingMembers = BTreeMap<u32, Vec<NodeId>>;

/// A parent comes before their children.
pub(in crate::output::map) fn lay_out(nodes: &[Node]) -> Layout {
    let mut ring_members = RingMembers::new();
    for (index, node) in nodes.iter().enumerate() {
        ring_members
            .entry(node.ring_key())
            .or_default()
            .push(NodeId(index));
    }
    let angles = angles(nodes, &weights(nodes, &ring_members));
    let gap = RING_GAP.max(GAP_GROWTH * (nodes.len() as f32).sqrt());

    let mut points = vec![[0.0; 2]; nodes.len()];
    let mut rings = Vec::new();
    let mut outer_edge = None;
    for mut members in ring_members.into_values() {
        let hops = nodes[members[0].0].hops;
        let is_only_seed = members.len() == 1 && hops == Some(0);
        let inner_edge = match outer_edge {
            Some(edge) => edge + gap,
            None if is_only_seed => 0.0,
            None => RING_GAP / 2.0,
        };
        let lanes = lanes_needed(inner_edge, members.len());
        members.sort_by(|one, other| angles[one.0].total_cmp(&angles[other.0]));
        let even_angle = |turn: usize| TAU * turn as f32 / members.len() as f32;
        // An even ring is turned so that people are, on the whole, where their wedges would be.
        let offsets = members
            .iter()
            .enumerate()
            .map(|(turn, member)| angles[member.0] - even_angle(turn));
        let offset = offsets.sum::<f32>() / members.len() as f32;
        for (turn, member) in members.iter().enumerate() {
            let angle = if members.len() <= SPARSE_RING {
                even_angle(turn) + offset
            } else {
                angles[member.0]
            };
            let lane = ((turn as f32 * GOLDEN_STEP).fract() * lanes as f32).floor();
            points[member.0] = point_at(inner_edge + lane * SPACING, angle);
        }
        let width = (lanes - 1) as f32 * SPACING;
        rings.push(Ring {
            hops,
            radius: inner_edge + width / 2.0,
            width,
        });
        outer_edge = Some(inner_edge + width);
    }
    Layout { points, rings }
}

/// How many lanes a band from `inner_edge` outward must have for its area to hold the people.
fn lanes_needed(inner_edge: f32, people: usize) -> usize {
    let area = SPARE_ROOM * people as f32 * SPACING * SPACING;
    let outer_edge = (inner_edge * inner_edge + 2.0 * area / TAU).sqrt();
    ((outer_edge - inner_edge) / SPACING).round().max(1.0) as usize
}

/// How wide a wedge a person needs, relative to others.
#[derive(Clone, Copy, Default)]
struct Weight {
    own: f32,
    /// The sum of their children's weights.
    children: f32,
}

fn weights(nodes: &[Node], ring_members: &RingMembers) -> Vec<Weight> {
    let mut weights = vec![Weight::default(); nodes.len()];
    // Backward, so that children are weighed before their parent.
    for (index, node) in nodes.iter().enumerate().rev() {
        let least = EVEN_SHARE / ring_members[&node.ring_key()].len() as f32;
        let own = weights[index].children.max(least);
        weights[index].own = own;
        if let Some(parent) = node.parent {
            weights[parent.0].children += own;
        }
    }
    weights
}

/// A range of angles, which is shared out by weight.
struct Wedge {
    /// Where the part that is still free starts.
    free_from: f32,
    angle_per_weight: f32,
}

/// Each person stands in the middle of a wedge that holds all their descendants.
fn angles(nodes: &[Node], weights: &[Weight]) -> Vec<f32> {
    // The people of one ring who have no parent share a full turn.
    let mut root_weights = BTreeMap::<u32, f32>::new();
    for (node, weight) in nodes.iter().zip(weights) {
        if node.parent.is_none() {
            *root_weights.entry(node.ring_key()).or_default() += weight.own;
        }
    }
    let mut full_turns = BTreeMap::<u32, Wedge>::new();

    let mut wedges: Vec<Wedge> = Vec::with_capacity(nodes.len());
    let mut angles = Vec::with_capacity(nodes.len());
    for (node, weight) in nodes.iter().zip(weights) {
        let outer = match node.parent {
            Some(parent) => &mut wedges[parent.0],
            None => full_turns.entry(node.ring_key()).or_insert_with(|| Wedge {
                free_from: 0.0,
                angle_per_weight: TAU / root_weights[&node.ring_key()],
            }),
        };
        let start = outer.free_from;
        let width = weight.own * outer.angle_per_weight;
        outer.free_from += width;
        wedges.push(Wedge {
            free_from: start,
            angle_per_weight: width / weight.children.max(f32::MIN_POSITIVE),
        });
        angles.push(start + width / 2.0);
    }
    angles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_is_at_the_centre_and_each_hop_further_out() {
        let node = |hops, parent: Option<usize>| Node {
            hops: Some(hops),
            parent: parent.map(NodeId),
        };
        let mut people = vec![node(0, None)];
        people.extend((0..10).map(|_| node(1, Some(0))));
        people.extend((0..900).map(|number| node(2, Some(1 + number % 10))));

        let points = lay_out(&people).points;
        let distances: Vec<f32> = points.iter().map(|[x, y]| x.hypot(*y).round()).collect();
        assert_eq!(distances[0], 0.0);
        assert_eq!(distances[1..11], [RING_GAP; 10]);
        for distance in &distances[11..] {
            assert!((2.0 * RING_GAP..4.0 * RING_GAP).contains(distance));
        }
    }
}
