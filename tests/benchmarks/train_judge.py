"""Train the judge, and write its weights to assets/judge. Needs the `train` extra.

    python -m tests.benchmarks.train_judge [--public FOLDER] [--rounds N] [--start FILE]

FOLDER holds the public sets that docs/judge.md names. With FILE, such as the shipped weights, a run goes on from those.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from core.models import model_files as files
from core.models.converting import read_weights
from core.models.encoder import Encoder
from core.models.preparing import run as prepare
from tests.benchmarks.judging.composing import Composer
from tests.benchmarks.judging.network import Network, losses
from tests.support import cache_folder

BATCH_TOKENS = 600
BATCHES_A_STEP = 2
WARM_UP_STEPS = 40
# What is shipped is a running average of the weights, which wavers less than they do.
STEPS_AN_AVERAGE, AVERAGE_DECAY = 4, 0.98


def batches(cases, chance):
    """Cases of about one length, so that little is spent on padding."""
    grouped = [[]]
    for case in sorted(cases, key=lambda case: len(case.window.roles)):
        if (len(grouped[-1]) + 1) * len(case.window.roles) > BATCH_TOKENS:
            grouped.append([])
        grouped[-1].append(case)
    chance.shuffle(grouped)
    return grouped


def train(network, encoder, options):
    others = [value for name, value in network.named_parameters() if not name.startswith("layers")]
    groups = [{"params": network.layers, "peak": options.rate}, {"params": others, "peak": options.rate * 6}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    average, steps = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY)), 0
    for number in range(options.rounds):
        cases = Composer(encoder, options.public, seed := options.seed + number).round()
        grouped, totals = batches(cases, random.Random(seed)), Counter()
        print(f"round {number + 1}: {len(cases)} cases, {sum(len(case.window.roles) for case in cases)} tokens")
        for done, batch in enumerate(grouped, 1):
            found = losses(network, encoder, batch)
            (sum(found.values()) / 32).backward()
            totals.update({name: loss.item() for name, loss in found.items()})
            if done % BATCHES_A_STEP == 0:
                steps += 1
                left = 1 - (number + done / len(grouped)) / options.rounds
                for group in optimiser.param_groups:
                    group["lr"] = group["peak"] * min(steps / WARM_UP_STEPS, 1, left / max(options.cooling, 1e-9))
                torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
                optimiser.step()
                optimiser.zero_grad()
                if steps % STEPS_AN_AVERAGE == 0:
                    average.update_parameters(network)
            if done % 200 == 0:
                shown = " ".join(f"{name} {total / 200:.2f}" for name, total in totals.items())
                print(f"  {done}/{len(grouped)}, {time.process_time():.0f} s: {shown}", flush=True)
                totals.clear()
        options.output.parent.mkdir(exist_ok=True)
        options.output.write_bytes(average.module.export())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--public", type=Path)
    parser.add_argument("--rounds", type=int, default=16)
    parser.add_argument("--rate", type=float, default=2e-4)
    parser.add_argument("--cooling", type=float, default=0.5, help="the last share of a run, in which the rate falls")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--start", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=files.JUDGE_GRAPH)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.manual_seed(0)
    prepare(str(cache_folder() / "model"))
    published = hf_hub_download(files.REPOSITORY, files.WEIGHTS, revision=files.REVISION)
    network = Network(read_weights(Path(published)))
    if options.start:
        network.load_exported(options.start)
    train(network, Encoder(cache_folder() / "model"), options)


if __name__ == "__main__":
    main()
