"""A LightningModule for each stage of training, and `run.train`, which runs them in turn."""

from chirogan.lightning_modules.back_translation import BackTranslation
from chirogan.lightning_modules.base_pretraining import BasePretraining
from chirogan.lightning_modules.direct_translation import DirectTranslation
from chirogan.lightning_modules.joint_training import JointTraining
from chirogan.lightning_modules.restyling import Restyling
from chirogan.lightning_modules.rnet_finetuning import RNetFineTuning
from chirogan.lightning_modules.rnet_pretraining import RNetPretraining
from chirogan.lightning_modules.tnet_pretraining import TNetPretraining

__all__ = [
    "BackTranslation",
    "BasePretraining",
    "DirectTranslation",
    "JointTraining",
    "RNetFineTuning",
    "RNetPretraining",
    "Restyling",
    "TNetPretraining",
]
