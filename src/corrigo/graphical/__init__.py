"""The one `Model` over a factor graph, which graphs, claims and tags extend."""
