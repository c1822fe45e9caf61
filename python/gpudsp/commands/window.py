# SPDX-License-Identifier: GPL-3.0-or-later
"""The live window of --gui."""

import os
import sys
from collections.abc import Callable

from PyQt5 import QtCore, QtWidgets

from ..display.map_sink import map_sink
from ..display.map_view import MapView  # noqa: F401  Without pyqtgraph, fail before the run.
from .command import Failure
from .flowgraph import POLL_SECONDS, Flowgraph


def require_screen() -> None:
    """Qt aborts the process if there is none."""
    ways = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform == "linux" and not any(map(os.environ.get, ways)):
        raise Failure("--gui needs a screen, and DISPLAY is not set; --plot needs none")


def show(graph: Flowgraph, display: map_sink, status: Callable[[], str]) -> None:
    """Runs the flowgraph. The window stays after the stream's end, until it is closed."""
    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication(sys.argv[:1])
    window = QtWidgets.QMainWindow()
    window.setWindowTitle(os.path.basename(sys.argv[0]))
    window.setCentralWidget(display.qwidget())
    window.resize(1000, 600)
    window.show()

    # Polls are made between short event loops, as PyQt aborts if a slot raises.
    loop = QtCore.QEventLoop(application)
    with graph.running():
        while window.isVisible() and not graph.is_stopping:
            window.statusBar().showMessage(status() + ("" if graph.poll() else " (ended)"))
            QtCore.QTimer.singleShot(round(1000 * POLL_SECONDS), loop.quit)
            loop.exec()
