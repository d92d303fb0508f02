// Tensors as the graphs take and give them: { type, dims, data }.

export const floats = (data, dims = [data.length]) => ({ type: "float32", dims, data: Float32Array.from(data) });

export const matrix = (rows) => floats(rows.flatMap((row) => [...row]), [rows.length, rows[0].length]);
