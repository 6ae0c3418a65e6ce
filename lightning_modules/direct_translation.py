"""Stage I on glyphs in place of skeletons: Exp-TNet, StarGAN, CycleGAN and zi2zi.

They differ from one another only in their generator and in the weights of these terms.
"""

from typing import override

import torch
from torch import Tensor
from torch.nn import functional as F

from chirogan.datamodules.store import Batch
from chirogan.errors import ConfigError
from chirogan.lightning_modules.tnet_pretraining import TNetPretraining, Translated
from chirogan.losses import additions, paper
from chirogan.losses.paper import Terms
from chirogan.networks.critic import CriticOutput
from chirogan.networks.skeletons import Skeletons, to_signed


class DirectTranslation(TNetPretraining):
    @override
    def build(self) -> None:
        super().build()
        self.weights, self.separate = self.config.direct, self.config.networks.tnet.separate
        if self.weights.pair and self.pairing == "none":
            raise ConfigError("direct.pair needs data.pairs=auto and styles that share characters")

    @override
    def update(self, batch: Batch) -> None:
        # Each of CycleGAN's two generators is given only the other's style.
        super().update(batch._replace(target=1 - batch.source) if self.separate else batch)

    @override
    def generate(self, batch: Batch) -> Translated:
        x = Skeletons(to_signed(batch.ink))
        return Translated(x, self.nets["G_T"](x, batch.target))

    @override
    def critic_terms(self, batch: Batch, fakes: Translated) -> dict[str, Terms]:
        if not (self.weights.least_squares and self.critics):
            return super().critic_terms(batch, fakes)
        real, fake, alpha, beta = self.critic_inputs(batch, fakes)["D_T"]
        images = torch.cat([real, self.pools["D_T"](fake.detach(), batch.swap)])
        with self._autocast():
            output = self._criticise(images, torch.cat([batch.source, batch.target]))
        return {
            "D_T": additions.least_squares_critic_terms(
                output, batch.source, alpha=alpha, beta=beta
            )
        }

    @override
    def fooling_terms(self, y_hat: Tensor, target: Tensor) -> Terms:
        output, weights = self._criticise(y_hat, target), self.schedule
        terms = paper.fooling_terms(output, target, alpha=weights.adv, beta=weights.cls)
        if self.weights.least_squares:
            terms["adv"] = weights.adv, (output.realness - 1).square().mean()
        return terms

    @override
    def generator_terms(self, batch: Batch, fakes: Translated) -> dict[str, Terms]:
        terms, x = super().generator_terms(batch, fakes)["G_T"], fakes.y
        if self.weights.identity:
            same = self.nets["G_T"](x, batch.source).skeletons.image
            terms["identity"] = self.weights.identity, F.l1_loss(same, x.image)
        if self.weights.pair:
            errors = (fakes.forth.skeletons.image - to_signed(batch.partner_ink)).abs()
            terms["pair"] = self.weights.pair, (errors.mean((1, 2, 3)) * batch.paired).mean()
        return {"G_T": terms}

    def _criticise(self, images: Tensor, style: Tensor) -> CriticOutput:
        critic = self.nets["D_T"]
        output: CriticOutput = critic(images, style) if self.separate else critic(images)
        return output
