"""Asks the demo's endpoint through rdflib, a client that knows only the standard. Usage: sparql_client.py URL"""

import sys

from rdflib import FOAF, Graph, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLStore

BO = URIRef("http://bo.example/#me")

for method in ("GET", "POST", "POST_FORM"):
    for results in ("xml", "json"):
        store = SPARQLStore(sys.argv[1], method=method, returnFormat=results)
        rows = store.query("SELECT ?name ?hops { ?p foaf:name ?name ; circle:hops ?hops FILTER (?hops < 1) }")
        assert [(str(name), hops.toPython()) for name, hops in rows] == [("Ada Lind", 0)]
        assert store.query("ASK { ?p xfn:sibling ?q }").askAnswer
        page = Graph(store, identifier=URIRef("http://guitars.example/model-12"))
        assert str(page.value(BO, FOAF.name)) == "Bo Okafor"

described = SPARQLStore(sys.argv[1]).query(f"DESCRIBE <{BO}>")
assert (BO, FOAF.homepage, URIRef("http://bo.example/")) in described.graph
