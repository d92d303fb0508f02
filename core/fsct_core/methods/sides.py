"""Tell "tree left" from "tree right", and leave every other decision to the scorer."""

import torch
import torch.nn.functional as F
from torch import Tensor

# Two rows are "twins", one pose on two sides, if their cosine and their opposition exceed these.
# Similar poses seen from opposite sides can pass too: 0.96 cost 1.2 points on held-out poses.
_MIN_COSINE = 0.975
# 1 is exactly opposite. A pose taught on both sides favours one by chance: 0.5 cost half a point.
_MIN_OPPOSITION = 0.8
_SIDE_NOISE = 0.05  # sides weaker than this are noise
_PENALTY = 6.0  # in logits, for the twin on the wrong side


def break_ties(logits: Tensor, queries: Tensor, rows: Tensor, side_dim: int) -> Tensor:
    """Where the best row has a mirror twin, the query's side decides between the two. (Q, P)."""
    top, best = logits.max(1, keepdim=True)
    shapes, sides = F.normalize(rows[:, :-side_dim], dim=-1), rows[:, -side_dim:]
    leader = best[:, 0]
    strength = sides.square().sum(1)
    opposition = -2 * sides[leader] @ sides.T / (strength[best] + strength + _SIDE_NOISE)
    twin = (shapes[leader] @ shapes.T > _MIN_COSINE) & (opposition > _MIN_OPPOSITION)
    agreement = queries[:, -side_dim:] @ sides.T
    # Positive where the query is on the twin's side, not the leader's.
    preference = torch.tanh(2 * (agreement - agreement.gather(1, best)))
    return torch.where(twin, top + _PENALTY * preference + (logits - top) / 100, logits)
