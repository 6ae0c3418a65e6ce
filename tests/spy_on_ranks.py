"""`chirogan train`, with each rank saving its batch, weights, gradients and scores at each step."""

import sys
from collections import defaultdict

import torch

from chirogan.cli import main
from chirogan.metrics.evaluator import Evaluator
from chirogan.training.stage import Stage

folder, *arguments = sys.argv[1:]
seen = defaultdict(list)


def on_train_batch_end(stage, outputs, batch, batch_idx):
    trainer, parameters = (
        stage.trainer,
        {name: list(stage.nets[name].parameters()) for name in stage.adam},
    )
    shard = slice(trainer.global_rank, None, trainer.world_size)
    evaluator, task = Evaluator(trainer.datamodule.held_out("val")), [("kai", "song")]
    scores, chars = evaluator.new_scores(task, over_ranks=True), evaluator.scored_chars(*task)
    evaluator.update(scores, evaluator.by(stage.model), *task, chars[:3][shard])
    scores = scores.over(task)
    seen[stage.name].append(
        {
            "ink": batch.ink.clone(),
            "weights": {
                n: torch.cat([p.detach().flatten() for p in ps]) for n, ps in parameters.items()
            },
            "gradients": {
                n: torch.cat([p.grad.flatten() for p in ps]) for n, ps in parameters.items()
            },
            "scores": scores["iou"] | {"ink": scores["ink"]["value"]},
        }
    )
    torch.save(dict(seen), f"{folder}/{trainer.global_rank}-of-{trainer.world_size}.pt")


Stage.on_train_batch_end = on_train_batch_end
main(["train", *arguments])
