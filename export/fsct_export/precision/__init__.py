"""Convert an fp32 bundle to fp16 or int8."""
