// The page is whole without this script, which opens linked trials and filters the list.
const groups = [...document.querySelectorAll(".group")];
const filter = document.getElementById("filter");

function reveal(hash) {
  const group = groups.find((g) => "#" + g.id === hash);
  if (!group) return;
  group.hidden = false;
  group.open = true;
  group.scrollIntoView();
}

filter.hidden = false;
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const group of groups) {
    const summary = group.firstElementChild.textContent.toLowerCase();
    group.hidden = !words.every((word) => summary.includes(word));
  }
});
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
