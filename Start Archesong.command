#!/bin/sh
# Double-click on macOS to install Archesong and open the app.
cd "$(dirname "$0")" && exec python3 run.py
