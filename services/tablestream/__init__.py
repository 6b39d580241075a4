"""An event-sourced backend that hosts board games online."""

import sys

from tablestream.renamed import OldNameFinder

sys.meta_path.insert(0, OldNameFinder())
