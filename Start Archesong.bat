@echo off
rem Double-click on Windows to install Archesong and open the app.
cd /d "%~dp0"
py -3 run.py
if errorlevel 1 pause
