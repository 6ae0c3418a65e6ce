"""Every setting of a training run.

The defaults of the networks and stages are the paper's, with StarGAN's where it is silent and our
additions switched off. The presets change what they need.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, override

from chirogan.glyphs.glyphset import SIZE
from chirogan.limits import at_least, within
from chirogan.networks.settings import CriticSettings, GeneratorSettings

PAPER_STAGES = ("rnet", "tnet", "joint")
STAGES = (*PAPER_STAGES, "polish")


def _number(default: float | None, limits: dict[str, Any] | None = None) -> Any:
    return field(default=default, metadata=limits or at_least(0))


@dataclass
class DataConfig:
    styles: dict[str, str] = field(default_factory=dict)
    """Each style's name and source. None means the sample fonts; a lone one is joined by `kai`."""
    charset: str | None = None
    """`gb2312`, `big5` or a file. By default GB2312, and all that any images show."""
    max_glyphs: int | None = _number(None, at_least(1))
    """Use only this many characters, from the start of the set."""
    size: int = _number(SIZE, within(16, 256))
    pairs: Literal["auto", "never"] = "auto"
    """Whether labels pair the glyphs of two styles."""
    disjoint: bool = False
    """Give each training character to one style only, as a figure called unpaired must."""
    tasks: list[str] = field(default_factory=list)
    """The directions that get columns in an evaluation's table, each as `source/target`."""
    cache_dir: str | None = None
    """By default the user's cache folder."""


@dataclass
class NetworksConfig:
    rnet: GeneratorSettings = field(default_factory=GeneratorSettings)
    tnet: GeneratorSettings = field(default_factory=lambda: GeneratorSettings(blocks=3))
    critic: CriticSettings = field(default_factory=CriticSettings)


@dataclass
class StageConfig:
    steps: int = _number(40_000, at_least(1))
    """Updates of the generator."""
    minutes: float | None = _number(None, at_least(0.001))
    """A time budget, which stands in for `steps`."""
    batch_size: int = _number(16, within(1, 4096))
    """The total over all ranks."""
    lr: float = _number(1e-4, within(1e-9, 1))
    critic_lr: float = _number(1e-4, within(1e-9, 1))
    beta1: float = _number(0.5, within(0, 0.9999))
    """Adam's, for the generator. The critics keep StarGAN's (0.5, 0.999)."""
    beta2: float = _number(0.999, within(0, 0.9999))
    muon: bool = False
    """Ours: Muon moves the generator's inner convolutions. Such a step is no CUDA graph."""
    warmup: float = _number(0.0, within(0, 1))
    """The share of the stage over which the rates rise from zero."""
    decay: float = _number(0.5, within(0, 1))
    """The share of the stage over which they fall to zero."""
    critic_steps: int = _number(5, within(1, 100))

    def has_critics(self) -> bool:
        return True


@dataclass
class AdversarialStageConfig(StageConfig):
    penalty: float = _number(10.0)
    """λ_gp."""
    pool: int = _number(50, within(0, 4096))
    """Past fakes that each critic's history pool holds, at least."""
    adv: float = _number(1.0)
    """α."""
    cls: float = _number(1.0)
    """β."""
    bend: float = _number(0.0)
    """Ours: the weight of a warp's bending energy."""

    @override
    def has_critics(self) -> bool:
        """With `adv` and `cls` at zero nothing would listen to them, so they are not run."""
        return bool(self.adv or self.cls)


@dataclass
class RNetStageConfig(AdversarialStageConfig):
    rec: float = _number(100.0)
    """λ^r."""
    ink: float = _number(0.0)
    """Ours: the weight of the cross-entropy of the ink, which learns much sooner than L1."""
    match: float = _number(0.0)
    """Ours: the weight of the distance from the true glyph in the critic's features."""
    wobble: float = _number(0.0, within(0, 8))
    """Ours: the skeleton is shaken by up to about this many pixels, and the glyph is not."""
    foreign: float = _number(0.0, within(0, 1))
    """Ours: the share of skeletons that come, registered, from another style. Needs pairs."""
    foreign_fit: float = _number(0.8, within(0, 1))
    """Ours: how like the glyph's own skeleton a registered one must be to stand in for it."""
    registrar_lr: float = _number(0.0, within(0, 1))
    """Ours: the rate of the network that registers them, if that is not `lr`."""
    shift: int = _number(0, within(0, 16))
    """Ours: skeleton and glyph are moved together by up to this many pixels, for a small set."""


@dataclass
class TNetStageConfig(AdversarialStageConfig):
    cycle: float = _number(10.0)
    """λ^t."""
    content: float = _number(5.0)
    """γ^t."""
    guide: float = _number(0.0)
    """Ours: the weight of the distance to the paired skeleton, or to retrieved parts."""
    passes: float | None = _number(None, at_least(1))
    """Ours: fewer than `steps` are taken if these many passes over the glyphs need fewer."""


@dataclass
class JointStageConfig(TNetStageConfig):
    lr: float = _number(1e-5, within(1e-9, 1))
    critic_lr: float = _number(1e-5, within(1e-9, 1))
    cls: float = _number(2.0)
    cycle: float = _number(20.0)
    glyph_adv: float = _number(1.0)
    """α^r."""
    glyph_cls: float = _number(1.0)
    """β^r."""
    glyph_rec: float = _number(10.0)
    """λ^r."""

    @override
    def has_critics(self) -> bool:
        return True


@dataclass
class PolishStageConfig(StageConfig):
    """Ours: a fourth stage, whose critic is a classifier alone."""

    steps: int = _number(250, at_least(1))
    lr: float = _number(1e-3, within(1e-9, 1))
    critic_lr: float = _number(2e-3, within(1e-9, 1))
    beta2: float = _number(0.99, within(0, 0.9999))
    warmup: float = _number(0.03, within(0, 1))
    decay: float = _number(0.4, within(0, 1))
    critic_steps: int = _number(14, within(1, 100))
    cls: float = _number(0.4)
    """The weight of Eq. 10. Much more frays the ends of strokes."""
    anchor: float = _number(10.0)
    """The weight of the cross-entropy of the ink against what RNet drew before this stage."""


@dataclass
class DirectConfig:
    """What the baselines add to Stage I, where TNet works on glyphs (`networks.rnet.kind=none`)."""

    least_squares: bool = False
    """LSGAN's loss in place of WGAN-GP's."""
    identity: float = _number(0.0)
    """The weight of the L1 distance of G(x, s) from x."""
    pair: float = _number(0.0)
    """The weight of the L1 distance from the true glyph."""


@dataclass
class JudgesConfig:
    in_training: bool = True
    """Whether training scores SER and CER too, and so first prepares the judges."""
    weights: str | None = None
    """A file of InceptionV3's ImageNet weights. By default they come from Hugging Face."""
    glyphs: int = _number(2500, within(8, 10_000))
    """The training glyphs of each style that the judges learn from, at most."""
    pairs: int = _number(10_000, within(8, 1_000_000))
    """The matched pairs that the content judge learns from, and as many unmatched."""


@dataclass
class TrainerConfig:
    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` is CUDA where there is a GPU for it."""
    devices: int = _number(1, at_least(1))
    """Processes on each node."""
    num_nodes: int = _number(1, at_least(1))
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """`auto` is bf16 on a GPU that has it."""
    cuda_graphs: bool = True
    """On a single GPU, replay each step as one CUDA graph."""
    checkpoint_minutes: float = _number(2.0)

    def ranks(self) -> int:
        return self.devices * self.num_nodes


@dataclass
class LogConfig:
    wandb: Literal["offline", "online", "disabled"] = "offline"
    project: str = "chirogan"
    every: int = _number(20, at_least(1))
    """Steps between two rows of losses."""
    reviews: int = _number(3, at_least(1))
    """How often in each stage the held-out IoU and the sample sheet are made."""
    review_glyphs: int = _number(16, at_least(1))
    """Validation characters in a review. The final scores use them all."""
    progress: bool = True


@dataclass
class Config:
    run_dir: str = ""
    """By default `runs/` and the names of the presets."""
    seed: int = _number(0, within(0, 2**32 - 1))
    stages: list[str] = field(default_factory=lambda: list(PAPER_STAGES))
    start_from: str | None = None
    """A checkpoint or a run folder that supplies the stages before the first of `stages`."""
    init: str | None = None
    """A model to add the styles to: `pretrained`, a run folder or a file. It keeps its own."""
    calibrate_ink: bool = False
    """Ours: at the end, set the weight of each style's strokes to that of its training glyphs."""
    data: DataConfig = field(default_factory=DataConfig)
    networks: NetworksConfig = field(default_factory=NetworksConfig)
    rnet: RNetStageConfig = field(default_factory=RNetStageConfig)
    tnet: TNetStageConfig = field(default_factory=TNetStageConfig)
    joint: JointStageConfig = field(default_factory=JointStageConfig)
    polish: PolishStageConfig = field(default_factory=PolishStageConfig)
    direct: DirectConfig = field(default_factory=DirectConfig)
    judges: JudgesConfig = field(default_factory=JudgesConfig)
    trainer: TrainerConfig = field(default_factory=TrainerConfig)
    log: LogConfig = field(default_factory=LogConfig)
