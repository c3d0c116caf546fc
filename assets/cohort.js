/* Enter on a worklist cell does what a click does. */
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches?.(".ag-cell")) event.target.click();
});
