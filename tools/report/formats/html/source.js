
// The source of what is selected, with the time of each line.

const linesAround = 400;
let shownPlaces = "";

/** Those of the subject, unless the user has since selected something else on the timeline. */
function currentPlaces() {
  const occurrence = currentOccurrence();
  const isAtSubject = state.time < 0 || (occurrence && occurrence[0] === state.thread && state.time >= occurrence[1] && state.time <= occurrence[2]);
  const selected = timeline && selectedPiece(timeline.scene);
  const places = isAtSubject ? currentSubject()?.places ?? [] : selected && !selected.piece.shares ? placesWithin(rowsById.get(selected.piece.row)) : [];
  return places.filter((place, index) => places.findIndex((other) => other.file === place.file && other.line === place.line) === index);
}

/** @param {Place} place @param {number[][]} times Each line's number, and its seconds for each column. @param {SourceText} content */
function showLines(place, times, content) {
  const text = content.text?.replace(/\n$/, "").split(/\r?\n/);
  const byLine = new Map(times.map(([line, ...seconds]) => [line, seconds]));
  const first = Math.max(1, place.line - linesAround);
  const numbers = text ? text.slice(first - 1, place.line + linesAround).map((_, index) => first + index) :
    [...new Set([...byLine.keys(), place.line])].sort((a, b) => a - b);
  const columns = [["Own time", "computation"], ["With callees", "computation"], ["In calls", "mpi"], ["Waiting", "waiting"]]
    .map(([title, colour], index) => ({ title, colour, index }))
    .filter(({ index }) => times.some((time) => time[index + 1] > 0));
  const most = largest(times.flatMap((time) => time.slice(1)));
  const lines = numbers.map((number) => {
    const cells = columns.map(({ colour, index }) => {
      const seconds = byLine.get(number)?.[index] ?? 0;
      const cell = element("td", "", seconds > 0 ? put.duration(seconds) : "");
      const edge = 100 * seconds / most + "%";
      if (seconds > 0) cell.style.background = `linear-gradient(to left, ${themeColour(colour)}70 ${edge}, transparent ${edge})`;
      return cell;
    });
    const line = element("tr", "", ...cells, element("td", "muted", String(number)), element("td", "", text?.[number - 1] ?? ""));
    line.setAttribute("aria-current", String(number === place.line));
    return line;
  });
  const headers = [...columns.map(({ title }) => element("th", "", title)), element("th", "", "Line"), element("th", "", "")];
  byId("source").replaceChildren(element("thead", "", element("tr", "", ...headers)), element("tbody", "", ...lines));
  byId("source-scroller").scrollTop = (lines[numbers.indexOf(place.line)]?.offsetTop ?? 0) - 150;

  const remark = content.problem ? [content.problem] : content.is_newer ? ["It was changed after the run, so lines may have moved."] :
    text ? [] : data.is_served ? ["The archive does not name it."] :
      data.with_source ? ["It did not fit this file. To see it, run ", command("view")] :
        ["For its text, run ", command("view"), " or ", command("report", "-o report.html --source")];
  byId("source-note").replaceChildren(place.file + (remark.length > 0 ? ". " : ""), ...remark);
}

async function showSource() {
  const places = currentPlaces();
  const wanted = JSON.stringify([places, state.place]);
  if (wanted === shownPlaces) return;
  shownPlaces = wanted;
  byId("source-panel").hidden = places.length === 0;
  if (places.length === 0) return;
  const place = places[state.place] ?? places[0];
  const hadFocus = byId("places").contains(document.activeElement);
  byId("places").replaceChildren(...places.map((other, index) => {
    const choice = button("", () => update({ place: index }), `${other.role} ${placeLabel(other)}`);
    choice.setAttribute("aria-pressed", String(other === place));
    return choice;
  }));
  if (hadFocus) /** @type {HTMLElement} */ (byId("places").children[places.indexOf(place)]).focus();
  const number = data.sources.findIndex((source) => source.path === place.file);
  const source = data.sources[number];
  if (source && data.is_served) source.content ??= await ask("source", { file: number }).catch((error) => ({ problem: error.message }));
  if (wanted === shownPlaces) showLines(place, source?.lines ?? [], source?.content ?? {});
}
