"""ENet, RNet, TNet and the critic, as plain modules that know nothing of training."""
