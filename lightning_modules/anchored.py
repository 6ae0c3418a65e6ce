"""A stage that tunes RNet, and keeps a copy of it as it was: the anchor."""

from typing import override

from chirogan.training.stage import Stage


class AnchoredStage[Fakes](Stage[Fakes]):
    @override
    def build(self) -> None:
        self.networks.trained.add("anchor")  # so that a checkpoint holds it

    @override
    def on_train_start(self) -> None:
        super().on_train_start()
        if not self.step:
            self.nets["anchor"].load_state_dict(self.nets["G_R"].state_dict())
