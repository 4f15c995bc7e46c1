//! A disc for each community, near those that it has most links with.
//!
//! Forces would take seconds for 5,000 people, and leave communities overlapping.

use std::cmp::Reverse;
use std::f32::consts::TAU;

use foldhash::HashMap;

use super::{GOLDEN_STEP, Point, SPACING, point_at};

/// How many places are tried around each disc, for the next one.
const PLACES_AROUND: usize = 24;
/// Only this many discs are placed by their links. Any others are tiny, and go round the outside.
const PLACED_BY_LINKS: usize = 60;
/// Screens are wider than they are high.
const ASPECT: f32 = 1.5;
/// How strongly a disc is drawn to the middle, beside the pull of all its links.
const GRAVITY: f32 = 1.5;

#[derive(Clone, Copy)]
pub(in crate::output::map) struct Disc {
    pub centre: Point,
    pub radius: f32,
}

pub(in crate::output::map) struct Layout {
    pub points: Vec<Point>,
    pub discs: Vec<Disc>,
    /// Each community's members, the most linked first.
    pub members: Vec<Vec<usize>>,
}

/// Takes each person's community, numbered from the largest, and the pairs who are linked.
pub(in crate::output::map) fn lay_out(communities: &[u32], links: &[[usize; 2]]) -> Layout {
    let community = |person: usize| communities[person] as usize;
    let mut times_listed = vec![0; communities.len()];
    let mut between = HashMap::<[usize; 2], f32>::default();
    for &[from, to] in links {
        times_listed[to] += 1;
        let (one, other) = (community(from), community(to));
        *between.entry([one.min(other), one.max(other)]).or_default() += 1.0;
    }
    let mut members = vec![
        Vec::new();
        communities
            .iter()
            .max()
            .map_or(0, |&last| last as usize + 1)
    ];
    for person in 0..communities.len() {
        members[community(person)].push(person);
    }
    for people in &mut members {
        people.sort_by_key(|&person| Reverse(times_listed[person]));
    }

    let gap = SPACING * (1.0 + (communities.len() as f32).sqrt() / 12.0);
    let discs = place_discs(&members, &between, gap);
    let mut pulls = vec![[0.0; 2]; communities.len()];
    for &[from, to] in links {
        for (person, other) in [(from, to), (to, from)] {
            let ([x, y], [to_x, to_y]) = (
                discs[community(person)].centre,
                discs[community(other)].centre,
            );
            pulls[person][0] += to_x - x;
            pulls[person][1] += to_y - y;
        }
    }
    let mut points = vec![[0.0; 2]; communities.len()];
    for (people, disc) in members.iter().zip(&discs) {
        fill(disc, people, &pulls, &mut points);
    }
    Layout {
        points,
        discs,
        members,
    }
}

fn distance([x, y]: Point, [other_x, other_y]: Point) -> f32 {
    (x - other_x).hypot(y - other_y)
}

/// How far out the person of this rank stands, as the seeds of a sunflower do.
fn radius_at(rank: usize) -> f32 {
    0.75 * SPACING * (rank as f32 + 0.5).sqrt()
}

fn place_discs(members: &[Vec<usize>], between: &HashMap<[usize; 2], f32>, gap: f32) -> Vec<Disc> {
    let mut discs: Vec<Disc> = Vec::new();
    let radius_of = |people: &Vec<usize>| radius_at(people.len()) + SPACING / 4.0;
    let (large, tiny) = members.split_at(members.len().min(PLACED_BY_LINKS));
    for (new, people) in large.iter().enumerate() {
        let links: Vec<f32> = (0..new)
            .map(|old| between.get(&[old, new]).copied().unwrap_or(0.0))
            .collect();
        let radius = radius_of(people);
        let centre = best_place(&discs, &links, radius + gap);
        discs.push(Disc { centre, radius });
    }

    let edges = discs
        .iter()
        .map(|disc| distance(disc.centre, [0.0; 2]) + disc.radius);
    let step = 2.0 * tiny.first().map_or(0.0, radius_of) + SPACING / 2.0;
    let mut orbit = edges.fold(0.0, f32::max) + step;
    let mut angle = 0.0;
    for people in tiny {
        discs.push(Disc {
            centre: point_at(orbit, angle),
            radius: radius_of(people),
        });
        // A spiral that gains one step in each turn.
        let turn = step / orbit;
        angle += turn;
        orbit += step * turn / TAU;
    }
    discs
}

/// Of the free places at `clearance` from a disc, the one that makes the new one's links shortest.
fn best_place(discs: &[Disc], links: &[f32], clearance: f32) -> Point {
    let total = links.iter().sum::<f32>().max(1.0);
    let cost = |place: Point| {
        let lengths = discs
            .iter()
            .zip(links)
            .map(|(disc, links)| links * distance(place, disc.centre));
        lengths.sum::<f32>() / total + GRAVITY * (place[0] / ASPECT).hypot(place[1])
    };
    let places = discs.iter().flat_map(|disc| {
        (0..PLACES_AROUND).map(|turn| {
            let [x, y] = point_at(
                disc.radius + clearance,
                TAU * turn as f32 / PLACES_AROUND as f32,
            );
            [disc.centre[0] + x, disc.centre[1] + y]
        })
    });
    let is_free = |&place: &Point| {
        discs
            .iter()
            .all(|disc| distance(place, disc.centre) + 1.0 > disc.radius + clearance)
    };
    let best = places
        .filter(is_free)
        .min_by(|&one, &other| cost(one).total_cmp(&cost(other)));
    best.unwrap_or_default()
}

/// The most linked stand in the middle, and everyone on the side that their outside links go to.
fn fill(disc: &Disc, people: &[usize], pulls: &[Point], points: &mut [Point]) {
    let direction = |&person: &usize| pulls[person][0].atan2(-pulls[person][1]).rem_euclid(TAU);
    let angle_at = |rank: usize| TAU * (rank as f32 * GOLDEN_STEP).fract();
    let mut start = 0;
    while start < people.len() {
        // Those of about one rank share out the places of about one radius.
        let end = people.len().min(start + 4 + start / 3);
        let mut band = people[start..end].to_vec();
        band.sort_by(|one, other| direction(one).total_cmp(&direction(other)));
        let mut ranks: Vec<usize> = (start..end).collect();
        ranks.sort_by(|&one, &other| angle_at(one).total_cmp(&angle_at(other)));
        for (person, rank) in band.into_iter().zip(ranks) {
            let radius = if people.len() == 1 {
                0.0
            } else {
                radius_at(rank)
            };
            let [x, y] = point_at(radius, angle_at(rank));
            points[person] = [disc.centre[0] + x, disc.centre[1] + y];
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discs_keep_apart_and_hold_their_members() {
        let sizes = (0..200).map(|community| (community, 1 + 300 / (1 + community as usize)));
        let communities: Vec<u32> = sizes
            .flat_map(|(community, size)| vec![community; size])
            .collect();
        let links: Vec<_> = (0..communities.len())
            .map(|person| [person, person * 7 % communities.len()])
            .collect();
        let Layout { points, discs, .. } = lay_out(&communities, &links);
        for (place, disc) in discs.iter().enumerate() {
            for other in &discs[..place] {
                assert!(distance(disc.centre, other.centre) > disc.radius + other.radius);
            }
        }
        for (point, community) in points.into_iter().zip(communities) {
            let disc = discs[community as usize];
            assert!(distance(point, disc.centre) < disc.radius);
        }
    }
}
