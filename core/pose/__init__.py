"""The learned pose embedding, and the made-up poses that train it."""
