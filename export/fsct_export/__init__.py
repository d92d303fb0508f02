"""Export a checkpoint or a bundle for a device. `pipeline` has the steps, in order."""
