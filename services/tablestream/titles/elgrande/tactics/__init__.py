"""How AI seats play: each option is rated by the points that the coming scorings are expected to pay."""
