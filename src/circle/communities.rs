//! Groups of people who link to each other more than to the rest, by the Louvain method.
//!
//! Each node moves to the neighbouring community that raises modularity most. Then each community
//! becomes one node, and the same is done again. The libraries for this run until nothing moves,
//! which takes minutes for a million people, so here the work is bounded.

use std::cmp::Reverse;

use super::Person;

/// How many edges may be looked at on one level, and the least and most passes over them.
const EDGE_VISITS: usize = 10_000_000;
const MIN_PASSES: usize = 8;
const MAX_PASSES: usize = 100;
/// The first communities are kept small, since later levels can merge two but never part one.
const FIRST_RESOLUTION: f64 = 3.0;
const NOT_IN_GRAPH: u32 = u32::MAX;

/// The community of each of these people, by the links among them. They are numbered from 0, the
/// largest first, and the same people and links give the same numbers.
pub(crate) fn communities<'c>(people: impl Iterator<Item = Person<'c>> + Clone) -> Vec<u32> {
    let graph = Graph::of(people);
    let mut communities = louvain(&graph);
    renumber_by_size(&mut communities);
    communities
}

fn louvain(graph: &Graph) -> Vec<u32> {
    let mut communities = each_alone(graph);
    graph.move_nodes(&mut communities, FIRST_RESOLUTION);
    let mut level = graph.merged(&mut communities);
    loop {
        let mut merged = each_alone(&level);
        if !level.move_nodes(&mut merged, 1.0) {
            break;
        }
        level = level.merged(&mut merged);
        for community in &mut communities {
            *community = merged[*community as usize];
        }
    }
    // Someone who joined a group early may fit another, now that all are known.
    graph.move_nodes(&mut communities, 1.0);
    communities
}

fn each_alone(graph: &Graph) -> Vec<u32> {
    (0..graph.len() as u32).collect()
}

/// Returns how many communities there are.
fn renumber_by_size(communities: &mut [u32]) -> usize {
    let mut sizes = vec![0_u32; communities.len()];
    let mut in_order = Vec::new();
    for &community in &*communities {
        if sizes[community as usize] == 0 {
            in_order.push(community as usize);
        }
        sizes[community as usize] += 1;
    }
    in_order.sort_by_key(|&community| Reverse(sizes[community]));
    let mut numbers = sizes;
    for (number, &community) in (0..).zip(&in_order) {
        numbers[community] = number;
    }
    for community in communities {
        *community = numbers[*community as usize];
    }
    in_order.len()
}

#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    weight: u32,
}

/// Undirected, with each edge at both its ends.
struct Graph {
    /// Where each node's edges start, and then where the last one's end.
    starts: Vec<usize>,
    edges: Vec<Edge>,
    /// The weight of each node's edges, with those inside it.
    degrees: Vec<u32>,
}

/// Sums weights by community, and can be emptied in the time that it took to fill.
struct Tally {
    sums: Vec<Sums>,
    met: Vec<u32>,
}

/// Side by side, because fetching them from memory is most of the work.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// Of the edges that were added.
    weight: u32,
    /// Of all the community's nodes.
    degree: u32,
}

impl Tally {
    fn new(communities: usize) -> Self {
        Self {
            sums: vec![Sums::default(); communities],
            met: Vec::new(),
        }
    }

    fn add(&mut self, edges: &[Edge], communities: &[u32]) {
        let mut count = self.met.len();
        self.met.resize(count + edges.len(), 0);
        for edge in edges {
            let community = communities[edge.to as usize];
            let sums = &mut self.sums[community as usize];
            // With no branch, the next edge need not wait for this one's memory.
            self.met[count] = community;
            count += usize::from(sums.weight == 0);
            sums.weight += edge.weight;
        }
        self.met.truncate(count);
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, Sums)> {
        let all = &mut self.sums;
        self.met.drain(..).map(|community| {
            let sums = all[community as usize];
            all[community as usize].weight = 0;
            (community, sums)
        })
    }
}

impl Graph {
    fn of<'c>(people: impl Iterator<Item = Person<'c>> + Clone) -> Self {
        let index = |person: Person| usize::from(person.id());
        let mut nodes =
            vec![NOT_IN_GRAPH; people.clone().map(index).max().map_or(0, |last| last + 1)];
        for (node, person) in (0..).zip(people.clone()) {
            nodes[index(person)] = node;
        }
        let mut graph = Self {
            starts: vec![0],
            edges: Vec::new(),
            degrees: Vec::new(),
        };
        for person in people {
            let before = graph.edges.len();
            let neighbours = person
                .friends()
                .map(|(friend, _)| friend)
                .chain(person.linked_by());
            let ends = neighbours.filter_map(|other| {
                nodes
                    .get(index(other))
                    .filter(|&&node| node != NOT_IN_GRAPH)
            });
            graph.edges.extend(ends.map(|&to| Edge { to, weight: 1 }));
            graph.starts.push(graph.edges.len());
            graph.degrees.push((graph.edges.len() - before) as u32);
        }
        graph
    }

    fn len(&self) -> usize {
        self.degrees.len()
    }

    fn edges_of(&self, node: usize) -> &[Edge] {
        &self.edges[self.starts[node]..self.starts[node + 1]]
    }

    /// Returns whether any node has moved. A `resolution` above 1 makes communities smaller.
    fn move_nodes(&self, communities: &mut [u32], resolution: f64) -> bool {
        let total: f64 = self.degrees.iter().map(|&degree| f64::from(degree)).sum();
        let mut tally = Tally::new(self.len());
        for (&community, degree) in communities.iter().zip(&self.degrees) {
            tally.sums[community as usize].degree += degree;
        }
        // A node is looked at again only once a neighbour has moved.
        let mut is_due = vec![true; self.len()];
        let mut has_moved = false;
        for _ in 0..(EDGE_VISITS / self.edges.len().max(1)).clamp(MIN_PASSES, MAX_PASSES) {
            let mut moves = 0;
            for (node, &degree) in self.degrees.iter().enumerate() {
                if !std::mem::take(&mut is_due[node]) {
                    continue;
                }
                let own = communities[node];
                tally.sums[own as usize].degree -= degree;
                tally.add(self.edges_of(node), communities);
                // Its links to a community, less those that chance would give.
                let share = resolution * f64::from(degree) / total;
                let gain = |sums: Sums| f64::from(sums.weight) - share * f64::from(sums.degree);
                let mut best = own;
                let mut best_gain = gain(tally.sums[own as usize]);
                for (community, sums) in tally.drain() {
                    if gain(sums) > best_gain {
                        best = community;
                        best_gain = gain(sums);
                    }
                }
                tally.sums[best as usize].degree += degree;
                communities[node] = best;
                if best != own {
                    moves += 1;
                    for edge in self.edges_of(node) {
                        is_due[edge.to as usize] = true;
                    }
                }
            }
            has_moved |= moves > 0;
            if moves <= self.len() / 1000 {
                break;
            }
        }
        has_moved
    }

    /// The graph with a node for each community, which it numbers anew.
    fn merged(&self, communities: &mut [u32]) -> Self {
        let count = renumber_by_size(communities);
        let mut nodes = each_alone(self);
        nodes.sort_by_key(|&node| communities[node as usize]);
        let mut merged = Self {
            starts: vec![0],
            edges: Vec::new(),
            degrees: Vec::new(),
        };
        let mut tally = Tally::new(count);
        for members in
            nodes.chunk_by(|&one, &other| communities[one as usize] == communities[other as usize])
        {
            let own = communities[members[0] as usize];
            for &node in members {
                tally.add(self.edges_of(node as usize), communities);
            }
            for (to, Sums { weight, .. }) in tally.drain() {
                if to != own {
                    merged.edges.push(Edge { to, weight });
                }
            }
            merged.starts.push(merged.edges.len());
            merged.degrees.push(
                members
                    .iter()
                    .map(|&node| self.degrees[node as usize])
                    .sum(),
            );
        }
        merged
    }
}
