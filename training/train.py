"""Step 3: train the network of English word roles, and write gistrank/tagging/grammar/english.npz."""

import argparse
import gc
import json
from pathlib import Path

import numpy as np
import torch
from torch import nn

from gistrank.tagging.grammar import english, roles
from training.examples import Examples
from training.labels import Usage, aligned, is_headline, label

DIMENSION, WIDTH = 48, 64
BATCH = 4096  # words
HELD_OUT = 3000  # sentences
RATE, ROW_RATE = 6e-3, 2e-2
HIDDEN = 0.04  # the share of words whose own rows are hidden, so that unknown words are read from context
OWN_ROWS = 4  # the first features of `feature_rows`, which tell one word from another


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.rows = nn.EmbeddingBag(english.ROWS, DIMENSION, mode="sum")
        nn.init.normal_(self.rows.weight, std=0.03)
        self.layers = nn.ModuleList(
            nn.Linear(len(offsets) * (WIDTH if number else DIMENSION), WIDTH)
            for number, offsets in enumerate(english.LAYERS)
        )
        self.out = nn.Linear(WIDTH, len(english.ROLES) + len(english.CASINGS))

    def forward(self, rows):
        state = nn.functional.dropout(self.rows(rows), 0.1, self.training)
        for number, (layer, offsets) in enumerate(zip(self.layers, english.LAYERS, strict=True)):
            found = layer(torch.cat([state.roll(-offset, 0) for offset in offsets], 1)).relu()
            state = state + found if number else found
        return self.out(state).split([len(english.ROLES), len(english.CASINGS)], 1)

    def save(self, path):
        """The rows are stored as 8-bit numbers, and their scale goes into the first layer."""
        rows = self.rows.weight.detach().numpy()
        scale = np.quantile(np.abs(rows), 0.9999) / 127
        arrays = {"rows": (rows / scale).round().clip(-127, 127).astype(np.int8)}
        for name, layer in [*enumerate(self.layers), ("", self.out)]:
            arrays[f"weight{name}"] = layer.weight.detach().numpy().T.copy()
            arrays[f"bias{name}"] = layer.bias.detach().numpy()
        arrays["weight0"] *= np.float32(scale)
        np.savez(path, **arrays)


def tensors(words):
    """Each word's rows, its role, and its casing or -100, which the loss ignores."""
    numbers = {}
    places = [numbers.setdefault(word, len(numbers)) for word, _, _ in words]
    role_numbers = {role: number for number, role in enumerate(english.ROLES)}
    return (
        torch.tensor([english.feature_rows(word) for word in numbers])[torch.from_numpy(np.array(places))],
        torch.from_numpy(np.array([role_numbers[role] for _, role, _ in words])),
        torch.from_numpy(np.array([-100 if casing is None else casing for *_, casing in words])),
    )


def hide_rare(rows):
    """Some words, the rare ones most often, get the random rows that an unknown word would have."""
    counts = torch.bincount(rows[:, 1], minlength=english.ROWS)[rows[:, 1]]
    hidden = torch.rand(len(rows)) < HIDDEN * (counts < 2000) + 2 / (counts + 4)
    rows[hidden, :OWN_ROWS] = torch.randint(english.ROWS, (int(hidden.sum()), OWN_ROWS))


def train(examples, epochs):
    network = Network()
    dense = [*network.layers.parameters(), *network.out.parameters()]
    groups = [{"params": dense}, {"params": network.rows.parameters(), "weight_decay": 0.02}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    for epoch in range(epochs):
        rows, answers, casings = tensors(examples.epoch())
        hide_rare(rows)
        for start in range(0, len(rows) - BATCH, BATCH):
            done = (epoch + start / len(rows)) / epochs
            for group, rate in zip(optimizer.param_groups, (RATE, ROW_RATE), strict=True):
                group["lr"] = rate * min(1 - done, 0.05 + 50 * done)
            batch = slice(start, start + BATCH)
            role_scores, casing_scores = network(rows[batch])
            loss = nn.functional.cross_entropy(role_scores, answers[batch])
            loss += 0.2 * nn.functional.cross_entropy(casing_scores, casings[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)
    return network


def agreement(sentences):
    """The share of words whose role the stored network gets as the labels have it, and by phrase or not."""
    words = [word for sentence in sentences for word in sentence[1:]]
    found, _ = english.read_english([word.text for word in words])
    pairs = [(word.role, role) for word, role in zip(words, found, strict=True)]
    inside = [(one in roles.HEADS) == (other in roles.HEADS) for one, other in pairs]
    return np.mean([one == other for one, other in pairs]), np.mean(inside)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that holds parsed.jsonl")
    parser.add_argument("--epochs", type=int, default=7)
    options = parser.parse_args()
    torch.manual_seed(0)
    gc.disable()  # millions of words stay alive, and looking through them would take most of the time
    with (options.work / "parsed.jsonl").open(encoding="utf-8") as lines:
        sentences = [aligned(*json.loads(line)) for line in lines]
    sentences = [words for words in sentences if not is_headline(words)]
    usage = Usage(sentences)
    sentences = [label(words, usage) for words in sentences]
    network = train(Examples(sentences[HELD_OUT:]), options.epochs)
    network.save(Path(english.__file__).with_name("english.npz"))
    print(
        "unseen words: {:.1%} have the teacher's role; {:.1%} as noun or not".format(
            *agreement(sentences[:HELD_OUT])
        )
    )


if __name__ == "__main__":
    main()
