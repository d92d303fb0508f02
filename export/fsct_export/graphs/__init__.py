"""Trace a torch model into a bundle's ONNX graphs."""
