"""Every setting of a training run.

The defaults of the networks and stages are the paper's, with StarGAN's where it is silent and our
additions switched off. The presets change what they need.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, override

from chirogan.glyphs.glyphset import SIZE
from chirogan.limits import at_least, within
from chirogan.networks.settings import CriticSettings, GeneratorSettings
from chirogan.plugins import is_class

PAPER_STAGES = ("rnet", "tnet", "joint")
STAGES = ("rnet", "tnet", "back", "joint", "restyle", "polish", "base")
FIXED = (
    *("joint.muon", "joint.passes", "networks.rnet.shrink", "networks.rnet.separate"),
    *("polish.muon", "polish.beta1", "polish.beta2", "polish.warmup", "polish.decay"),
)
"""No settings. Only a stored run or model of release 0.1.0 can give these other values."""
RENAMED = {"log.reviews": "log.validations", "log.review_glyphs": "log.validation_glyphs"}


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
    """The side of a glyph in pixels."""
    pairs: Literal["auto", "never"] = "auto"
    """Whether labels pair the glyphs of two styles."""
    disjoint: bool = False
    """Give each training character to one style only, as a figure called unpaired must."""
    tasks: list[str] = field(default_factory=list)
    """The directions that get columns in an evaluation's table, each as `source/target`."""
    fonts: str | None = None
    """For the stage `base`: a folder of fonts, with a subfolder for each kind."""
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
    """The generator's highest learning rate."""
    critic_lr: float = _number(1e-4, within(1e-9, 1))
    """The critics' highest learning rate."""
    beta1: float = _number(0.5, within(0, 0.9999))
    """Adam's first beta, for the generator. The critics keep StarGAN's (0.5, 0.999)."""
    beta2: float = _number(0.999, within(0, 0.9999))
    """Adam's second beta, for the generator."""
    muon: bool = False
    """Ours: Muon moves the generator's inner convolutions."""
    warmup: float = _number(0.0, within(0, 1))
    """The share of the stage over which the rates rise from zero."""
    decay: float = _number(0.5, within(0, 1))
    """The share of the stage over which they fall to zero."""
    critic_steps: int = _number(5, within(1, 100))
    """Updates of the critics before each update of the generator."""

    def has_critics(self) -> bool:
        return True


@dataclass
class AdversarialStageConfig(StageConfig):
    penalty: float = _number(10.0)
    """The weight of the gradient penalty, λ_gp."""
    pool: int = _number(50, within(0, 4096))
    """Past fakes that each critic's history pool holds, at least."""
    adv: float = _number(1.0)
    """The weight of the adversarial loss, α."""
    cls: float = _number(1.0)
    """The weight of the style classification loss, β."""
    bend: float = _number(0.0)
    """Ours: the weight of a warp's bending energy."""
    losses: list[str] = field(default_factory=list)
    """Further terms of the generator's loss: your own classes, as `mine.py:Mine(weight=0.5)`."""

    @override
    def has_critics(self) -> bool:
        """With `adv` and `cls` at zero nothing would listen to them, so they are not run."""
        return bool(self.adv or self.cls)


@dataclass
class RNetStageConfig(AdversarialStageConfig):
    rec: float = _number(100.0)
    """The weight of the L1 distance from the true glyph, λ^r."""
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
class BaseStageConfig(RNetStageConfig):
    """Ours: the one stage of a base model."""

    guide: float = _number(100.0)
    """The weight of TNet's distance to the paired skeleton."""
    designs: int = _number(4096, within(1, 65_536))
    """How many are varied from the fonts."""
    glyphs: int = _number(96, within(2, 4096))
    """Of each design."""
    references: int = _number(7, within(1, 63))
    """The glyphs that show a style in training, at most."""
    code: int = _number(64, within(1, 1024))
    """The numbers in which an encoder gives a style."""
    encoder_widths: list[int] = field(
        default_factory=lambda: [40, 56, 72], metadata=within(1, 2048)
    )
    """Channels at each resolution of the two style encoders."""
    registrar_widths: list[int] = field(
        default_factory=lambda: [32, 48, 64, 72], metadata=within(1, 2048)
    )
    """The same for the registrar."""


@dataclass
class TNetStageConfig(AdversarialStageConfig):
    cycle: float = _number(10.0)
    """The weight of the cycle loss, λ^t."""
    content: float = _number(5.0)
    """The weight of the content loss, γ^t."""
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
    """The weight of the adversarial loss of the drawn glyph, α^r."""
    glyph_cls: float = _number(1.0)
    """The weight of its style classification loss, β^r."""
    glyph_rec: float = _number(10.0)
    """The weight of its L1 distance from the source glyph after the cycle, λ^r."""

    @override
    def has_critics(self) -> bool:
        return True


@dataclass
class _OurStageConfig(StageConfig):
    beta1: float = _number(0.9, within(0, 0.9999))
    beta2: float = _number(0.99, within(0, 0.9999))
    muon: bool = True
    warmup: float = _number(0.03, within(0, 1))
    decay: float = _number(0.7, within(0, 1))
    critic_steps: int = _number(1, within(1, 100))


@dataclass
class BackStageConfig(_OurStageConfig):
    """Ours: TNet learns to undo the model's own translations."""

    steps: int = _number(800, at_least(1))
    lr: float = _number(1.5e-3, within(1e-9, 1))
    guide: float = _number(50.0)
    """The weight of the distance from the true skeleton, on the way back."""
    parts: float = _number(50.0)
    """The weight of the distance from retrieved parts, on the way there."""
    bend: float = _number(0.012)
    """The weight of the warps' bending energy."""


@dataclass
class RestyleStageConfig(_OurStageConfig):
    """Ours: RNet's translations answer to a critic that is told the style."""

    steps: int = _number(1100, at_least(1))
    batch_size: int = _number(8, within(1, 4096))
    lr: float = _number(1e-3, within(1e-9, 1))
    critic_lr: float = _number(3e-3, within(1e-9, 1))
    adv: float = _number(4.0)
    """The weight of the critic's disbelief in the translations."""
    ink: float = _number(100.0)
    """The weight of the cross-entropy of the ink, where RNet redraws real glyphs."""
    anchor: float = _number(15.0)
    """The same against what RNet drew of the translations before this stage."""
    cls: float = _number(0.4)
    """For the critic, the weight of telling real glyphs' styles apart."""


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
    lpips: str = "alex"
    """LPIPS's backbone: `alex` from torchvision's hub, `vgg` from Hugging Face, or a file."""


@dataclass
class TrainerConfig:
    accelerator: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """`auto` is CUDA where there is a GPU for it. `mps`, Apple's GPU, has not been measured."""
    devices: int = _number(1, at_least(1))
    """Processes on each node."""
    num_nodes: int = _number(1, at_least(1))
    """Machines that train together."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """`auto` is bf16 on a GPU that has it."""
    cuda_graphs: bool = True
    """On a single GPU, replay each step as one CUDA graph."""
    checkpoint_minutes: float = _number(2.0)
    """The time between two checkpoints."""
    callbacks: list[str] = field(default_factory=list)
    """Further Lightning callbacks, each as `a.module:Class(option=1)`, made anew for each stage."""

    def ranks(self) -> int:
        return self.devices * self.num_nodes


@dataclass
class LogConfig:
    wandb: Literal["offline", "online", "disabled"] = "offline"
    """`offline` keeps all in the run folder, `online` sends it, and `disabled` keeps nothing."""
    project: str = "chirogan"
    """The project in W&B."""
    every: int = _number(20, at_least(1))
    """Steps between two rows of losses."""
    validations: int = _number(3, at_least(1))
    """How often in each stage the validation scores and the sample sheet are made."""
    validation_glyphs: int = _number(16, at_least(1))
    """The characters that each of those uses. The final scores use them all."""
    progress: bool = True
    """Whether to show a progress bar."""
    loggers: list[str] = field(default_factory=list)
    """Further Lightning loggers, each as `a.module:Class(option=1)`."""


@dataclass
class Config:
    run_dir: str = ""
    """By default `runs/` and the names of the presets."""
    seed: int = _number(0, within(0, 2**32 - 1))
    """Decides the first weights and every batch."""
    stages: list[str] = field(default_factory=lambda: list(PAPER_STAGES))
    """Some of `rnet`, `tnet` (Stage I), `back`, `joint` (Stage II), `restyle` and `polish`, in this
    order. Or `base` alone."""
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
    base: BaseStageConfig = field(default_factory=BaseStageConfig)
    back: BackStageConfig = field(default_factory=BackStageConfig)
    restyle: RestyleStageConfig = field(default_factory=RestyleStageConfig)
    polish: PolishStageConfig = field(default_factory=PolishStageConfig)
    direct: DirectConfig = field(default_factory=DirectConfig)
    judges: JudgesConfig = field(default_factory=JudgesConfig)
    trainer: TrainerConfig = field(default_factory=TrainerConfig)
    log: LogConfig = field(default_factory=LogConfig)

    def classes(self) -> list[str]:
        """Those of the user's own that it names."""
        kinds = (each.kind for each in vars(self.networks).values())
        stages = self.rnet, self.tnet, self.joint, self.base
        terms = [term for stage in stages for term in stage.losses]
        return [*filter(is_class, kinds), *terms, *self.trainer.callbacks, *self.log.loggers]
