// While a page is redrawn, a download button still holds the file of the last choice, or one that
// the server has dropped. A click then waits, and goes to the button that takes its place.

if (!window.downloadsWait) {
  window.downloadsWait = true;
  const BUTTON = "[data-testid=stDownloadButton] button";
  const BUSY = "[data-test-script-state=running], [data-test-script-state=rerunRequested]";
  const redrawing = () => document.querySelector(BUSY);
  const titled = (title) =>
    [...document.querySelectorAll(BUTTON)].filter((button) => button.textContent === title);
  let timer;

  const hold = (event) => {
    const button = event.target.closest(BUTTON);
    if (!button) return;
    clearInterval(timer);
    if (!redrawing()) return;
    event.stopPropagation();
    const [title, page] = [button.textContent, location.pathname];
    const number = titled(title).indexOf(button);
    timer = setInterval(() => {
      if (redrawing()) return;
      clearInterval(timer);
      if (location.pathname === page) titled(title)[number]?.click();
    }, 100);
  };
  document.addEventListener("click", hold, { capture: true });
}
