#!/bin/sh
# Double-click on macOS to install Archesong and open the app.
cd "$(dirname "$0")" || exit
# The newest Python that every dependency supports, or else whichever there is.
for python in python3.14 python3.13 python3.12 python3.11 python3; do
  "$python" -c "" 2>/dev/null && break
done
exec "$python" run.py
