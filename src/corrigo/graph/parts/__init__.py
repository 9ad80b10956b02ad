"""Inference on a graph that is cut into parts, which wait on disk or are spread over a cluster."""
