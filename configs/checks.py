"""The rules that a Config must keep, checked before any work."""

from chirogan.configs.schema import STAGES, Config, StageConfig
from chirogan.errors import ConfigError
from chirogan.limits import check_ranges


def check(config: Config) -> None:
    check_ranges(config)
    if len(config.data.styles) < 2:
        raise ConfigError("data.styles needs a second style beside kai")
    for name, source in config.data.styles.items():
        if not name or not source or not isinstance(source, str):
            raise ConfigError(f"data.styles.{name} needs a name and one source")
    _check_stages(config)
    _check_networks(config)


def _check_stages(config: Config) -> None:
    if not config.stages or config.stages != [name for name in STAGES if name in config.stages]:
        raise ConfigError(f"stages={config.stages} must be some of {', '.join(STAGES)}, in order")
    if "rnet" not in config.stages and not config.start_from:
        raise ConfigError("stages without rnet need start_from=RUN or start_from=CHECKPOINT")
    ranks = config.trainer.ranks()
    for name in config.stages:
        stage: StageConfig = getattr(config, name)
        if stage.batch_size % ranks:
            raise ConfigError(
                f"{name}.batch_size={stage.batch_size} must divide among {ranks} ranks"
            )


def _check_networks(config: Config) -> None:
    networks, size = config.networks, config.data.size
    warps = networks.tnet.kind == "compact"
    # The paper's style decoder H starts from a quarter of the coarsest feature map.
    strides = {
        "rnet": networks.rnet.stride(),
        "tnet": networks.tnet.stride() * (1 if warps else 4),
        "critic": networks.critic.stride(),
    }
    for name, stride in strides.items():
        if size % stride:
            raise ConfigError(
                f"data.size={size} must be a multiple of {stride} for networks.{name}"
            )
    for name, network in (("rnet", networks.rnet), ("tnet", networks.tnet)):
        if network.patch % network.shrink:
            raise ConfigError(f"networks.{name}.shrink must divide networks.{name}.patch")
    if warps and size // networks.tnet.patch < 3:
        raise ConfigError("networks.tnet.patch must be at most a third of data.size")
    for_warps = config.rnet.foreign or any(s.guide or s.bend for s in (config.tnet, config.joint))
    if for_warps and not warps:
        raise ConfigError("guide, bend and rnet.foreign need networks.tnet.kind=compact")
