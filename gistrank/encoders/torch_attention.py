"""The attention of the last layer but one, worked out from its queries and keys.

Asking the network for its attention would turn off the fused kernels in every layer.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

# Architectures whose attention is softmax(QK'/sqrt(d)), and their names for Q and K. MPNet adds a bias for
# distance. Those that rotate Q and K after the projection cannot be read this way.
_PROJECTIONS = {
    "bert": ("query", "key"),
    "camembert": ("query", "key"),
    "distilbert": ("q_lin", "k_lin"),
    "electra": ("query", "key"),
    "mpnet": ("q", "k"),
    "roberta": ("query", "key"),
    "xlm-roberta": ("query", "key"),
}


class AttentionProbe:
    def __init__(self, network: Any) -> None:
        self._network = network
        self._seen: dict[str, Any] = {}
        names = network is not None and _PROJECTIONS.get(network.config.model_type)
        self.projections: list[Any] = []
        if names:
            owners = [module for module in network.modules() if hasattr(module, names[0])]
            self.projections = [getattr(owner, name) for owner in owners[-2:][:1] for name in names]

    @contextmanager
    def watching(self) -> Iterator[None]:
        query, key = self.projections
        with (
            query.register_forward_hook(lambda _, __, output: self._seen.update(query=output)),
            key.register_forward_hook(lambda _, __, output: self._seen.update(key=output)),
        ):
            yield

    def received(self, mask: Any) -> Any:
        """For the pass just watched: what each token received from all tokens, as a mean over heads."""
        config = self._network.config
        flat = self._seen.pop("query"), self._seen.pop("key")
        query, key = (part.unflatten(-1, (config.num_attention_heads, -1)).transpose(1, 2) for part in flat)
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
        if config.model_type == "mpnet":
            scores += self._network.encoder.compute_position_bias(flat[0])
        scores.masked_fill_(mask[:, None, None, :] == 0, -torch.inf)
        return (scores.softmax(dim=-1).mean(dim=1).float() * mask[:, :, None]).sum(dim=1)
