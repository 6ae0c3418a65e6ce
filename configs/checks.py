"""The rules that a Config must keep, checked before any work."""

from itertools import permutations

from chirogan.configs.schema import STAGES, Config, DirectConfig, StageConfig
from chirogan.errors import ConfigError
from chirogan.limits import check_ranges
from chirogan.networks.settings import KINDS, check_generators
from chirogan.plugins import is_class, parse


def check(config: Config) -> None:
    check_ranges(config)
    if len(config.data.styles) < 2:
        raise ConfigError("data.styles needs a second style beside kai")
    for name in config.data.styles:
        if "/" in name:
            raise ConfigError(f"data.styles.{name}: a style's name cannot hold a slash")
    for task in config.data.tasks:
        if task not in (f"{a}/{b}" for a, b in permutations(config.data.styles, 2)):
            raise ConfigError(f"data.tasks has {task}, which is not source/target of data.styles")
    _check_stages(config)
    _check_sizes(config)
    _check_kinds(config)


def _check_stages(config: Config) -> None:
    if config.stages != [name for name in STAGES if name in config.stages]:
        raise ConfigError(f"stages={config.stages} must be some of {', '.join(STAGES)}, in order")
    rnet, tnet = config.networks.rnet.learns(), config.networks.tnet.learns()
    if ("base" in config.stages) != bool(config.data.fonts):
        raise ConfigError("the stage base and data.fonts=FOLDER need each other")
    if "base" in config.stages and (config.stages[1:] or config.calibrate_ink):
        raise ConfigError("the stage base takes no other stage, and no calibrate_ink")
    if rnet and not {"rnet", "base"} & set(config.stages) and not config.start_from:
        raise ConfigError("stages without rnet need start_from=RUN or start_from=CHECKPOINT")
    if tnet and not config.stages and not config.start_from:
        raise ConfigError("stages is empty, so nothing would be trained")
    for name in ("back", "restyle", "polish") if config.init else ():
        if name in config.stages:
            raise ConfigError(f"with init there is no {name}, which needs every style's glyphs")
    possible = {"rnet": rnet, "tnet": tnet, "joint": rnet and tnet, "polish": rnet}
    possible |= {"back": rnet and config.networks.tnet.kind == "compact", "restyle": rnet}
    possible["base"] = config.networks.rnet.kind == config.networks.tnet.kind == "compact"
    ranks = config.trainer.ranks()
    if ranks > 1 and not config.stages:
        raise ConfigError("with no stages, leave trainer.devices and trainer.num_nodes at 1")
    for name in config.stages:
        stage: StageConfig = getattr(config, name)
        if not possible[name]:
            raise ConfigError(
                f"stages has {name}, which this kind of network has nothing to learn in"
            )
        if stage.batch_size % ranks:
            raise ConfigError(
                f"{name}.batch_size={stage.batch_size} must divide among {ranks} ranks"
            )


def _check_sizes(config: Config) -> None:
    networks, size = config.networks, config.data.size
    check_generators(networks.rnet, networks.tnet, size)
    if size % (stride := networks.critic.stride()):
        raise ConfigError(f"data.size={size} must be a multiple of {stride} for networks.critic")


def _check_kinds(config: Config) -> None:
    rnet, tnet, direct = config.networks.rnet, config.networks.tnet, config.direct
    for name, kinds in KINDS.items():
        if (kind := getattr(config.networks, name).kind) not in kinds and not is_class(kind):
            choices = f"{', '.join(kinds)} or a class such as mine.py:Mine"
            raise ConfigError(f"networks.{name}.kind={kind} must be {choices}")
    for line in config.classes():
        parse(line)
    of_tnet = [getattr(config, name) for name in config.stages if name in ("tnet", "joint")]
    for_warps = config.rnet.foreign or any(stage.guide or stage.bend for stage in of_tnet)
    if for_warps and tnet.kind != "compact" and not is_class(tnet.kind):
        raise ConfigError("guide, bend and rnet.foreign need networks.tnet.kind=compact")
    for name in ("rnet", "base"):
        if (stage := getattr(config, name)).match and not stage.has_critics():
            raise ConfigError(f"{name}.match needs a critic: set {name}.adv or {name}.cls above 0")
    if rnet.kind == "none" and (tnet.kind in ("compact", "moments") or config.calibrate_ink):
        raise ConfigError("a compact or moments TNet, and calibrate_ink, need an RNet")
    if config.init and (rnet.kind, tnet.kind, tnet.separate) != ("compact", "compact", False):
        raise ConfigError("init needs compact networks, as quick and full have")
    if rnet.kind != "none" and direct != DirectConfig():
        raise ConfigError("the keys under direct need networks.rnet.kind=none")
    as_cyclegan = (
        len(config.data.styles) == 2
        and config.trainer.ranks() == 1
        and direct.least_squares
        and not (direct.pair or config.tnet.pool or config.tnet.content)
        and not config.trainer.cuda_graphs
    )
    if tnet.separate and not as_cyclegan:
        raise ConfigError(
            "networks.tnet.separate needs two styles, one device and direct.least_squares, "
            "and no direct.pair, tnet.pool, tnet.content or trainer.cuda_graphs"
        )
