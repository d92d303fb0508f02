"""PyTorch: backbones, methods, episodes, training and evaluation."""
