//! GraphML, for Gephi, NetworkX and the like.

use std::io::{self, Write};

use quick_xml::Writer;

use super::{Buffered, xml};
use crate::circle::{Person, View, communities};

const NAMESPACE: &str = "http://graphml.graphdrawing.org/xmlns";

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    xml::document(out, |document| {
        xml::element(document, "graphml", &[("xmlns", NAMESPACE)], |root| {
            declare(root, "node", "label", "string")?;
            declare(root, "node", "homepage", "string")?;
            declare(root, "node", "status", "string")?;
            declare(root, "node", "trust", "double")?;
            declare(root, "node", "hops", "int")?;
            declare(root, "node", "community", "int")?;
            declare(root, "edge", "ties", "string")?;
            declare(root, "edge", "weight", "double")?;
            xml::element(root, "graph", &[("edgedefault", "directed")], |graph| {
                for (person, community) in view.people().zip(communities(view.people())) {
                    write_node(graph, person, community)?;
                }
                for person in view.people_with_friends() {
                    write_edges(graph, person)?;
                }
                Ok(())
            })
        })
    })
}

/// Declares an attribute of nodes or of edges.
fn declare(
    root: &mut Writer<impl Write>,
    owner: &str,
    name: &str,
    value_type: &str,
) -> io::Result<()> {
    let attributes = [
        ("id", name),
        ("for", owner),
        ("attr.name", name),
        ("attr.type", value_type),
    ];
    xml::empty_element(root, "key", &attributes)
}

fn write_node(graph: &mut Writer<impl Write>, person: Person, community: u32) -> io::Result<()> {
    let home = person.home().as_str();
    xml::element(graph, "node", &[("id", home)], |node| {
        write_data(node, "label", person.label())?;
        write_data(node, "homepage", home)?;
        write_data(node, "status", person.status().name())?;
        write_data(node, "trust", &person.trust().to_string())?;
        write_data(node, "community", &community.to_string())?;
        if let Some(hops) = person.hops() {
            write_data(node, "hops", &hops.to_string())?;
        }
        Ok(())
    })
}

fn write_edges(graph: &mut Writer<impl Write>, person: Person) -> io::Result<()> {
    for (friend, ties) in person.friends() {
        let ends = [
            ("source", person.home().as_str()),
            ("target", friend.home().as_str()),
        ];
        xml::element(graph, "edge", &ends, |edge| {
            write_data(edge, "ties", &ties.to_string())?;
            write_data(edge, "weight", &ties.weight().to_string())
        })?;
    }
    Ok(())
}

fn write_data(parent: &mut Writer<impl Write>, key: &str, value: &str) -> io::Result<()> {
    xml::text_element(parent, "data", &[("key", key)], value)
}
