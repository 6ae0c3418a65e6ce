"""The generators that their settings name."""

from collections.abc import Callable

from chirogan import plugins
from chirogan.networks.baselines import NoTNet, RedrawingUNet, SeparateTNets, StarGANTNet
from chirogan.networks.moments import MomentTNet
from chirogan.networks.rnet import CompactRNet, NoRNet, PaperRNet, RNet
from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.tnet import PaperTNet, TNet, WarpTNet

RNETS: dict[str, Callable[[GeneratorSettings, int, int], RNet]] = {
    "compact": CompactRNet,
    "paper": lambda settings, styles, size: PaperRNet(settings, styles),
    "none": lambda settings, styles, size: NoRNet(),
}
TNETS: dict[str, Callable[[GeneratorSettings, int, int], TNet]] = {
    "compact": WarpTNet,
    "paper": PaperTNet,
    "none": lambda settings, styles, size: NoTNet(),
    "moments": lambda settings, styles, size: MomentTNet(styles),
    "stargan": StarGANTNet,
    "unet": RedrawingUNet,
}


def build_rnet(settings: GeneratorSettings, styles: int, size: int) -> RNet:
    make = RNETS.get(settings.kind) or plugins.maker(settings.kind, RNet)
    return make(settings, styles, size)


def build_tnet(settings: GeneratorSettings, styles: int, size: int) -> TNet:
    make = TNETS.get(settings.kind) or plugins.maker(settings.kind, TNet)
    if settings.separate:
        return SeparateTNets(make(settings, styles, size) for _ in range(styles))
    return make(settings, styles, size)
