
/** The system's theme, until the user chooses. */
function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const setTheme = (/** @type {boolean} */ isDark) => {
    root.dataset.theme = isDark ? "dark" : "light";
    refresh();
  };
  setTheme(system.matches);
  system.onchange = () => setTheme(system.matches);
  byId("theme").onclick = () => setTheme(root.dataset.theme !== "dark");
}

readAddress();
startTheme();
showRun();
showIncomplete();
showFindings();
showVerdicts();
showEfficiency();
showSizes();
startSearch();
startSubjects();
startTimeline();
startStatistics();
addView(["subject", "place"], showSource);
startCharts();
new FlameGraph();
byId("communication").hidden = data.head.messages.count === 0;
if (data.head.messages.count > 0) new Matrix();
startTables();
showViews();
if (state.subject || state.from !== initialState.from || state.to !== initialState.to) byId("timeline-section").scrollIntoView();
addEventListener("popstate", readAddress);
addEventListener("scroll", () => { byId("tooltip").hidden = true; });
{
  // This also sees a scroll bar come or go, which is no resize of the window.
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width !== document.body.clientWidth) refresh();
    width = document.body.clientWidth;
  }).observe(document.body);
}
