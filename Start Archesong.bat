@echo off
rem Double-click on Windows to install Archesong and open the app.
cd /d "%~dp0"
rem The newest Python that every dependency supports, or else whichever there is.
set "python=python"
for %%v in (3 3.11 3.12 3.13 3.14) do py -%%v -c "" >nul 2>&1 <nul && set "python=py -%%v"
%python% run.py
if errorlevel 1 pause
