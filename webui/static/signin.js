// memtray's cookie ends when it quits. The key that came with the first link gets this browser a new one.

const handover = `key-memtray-${location.port}=`;
const handed = document.cookie.split("; ").find((cookie) => cookie.startsWith(handover));
if (handed) {
  localStorage.setItem("key", handed.slice(handover.length));
  document.cookie = `${handover}; max-age=0; path=/`;
}

async function signIn() {
  const enter = (headers) => fetch("/enter", { method: "POST", headers }).then(({ ok }) => ok, () => false);
  // The second call shows that the browser kept the cookie.
  return (await enter({ "Browser-Key": localStorage.getItem("key") ?? "" })) && enter({});
}

// The signed-out page gives way to the one that was asked for, as soon as any tab has signed in.
async function waitToBeLetIn() {
  if (await signIn()) return location.pathname === "/enter" ? location.replace("/") : location.reload();
  document.querySelector("[data-waits]").hidden = false;
  setTimeout(waitToBeLetIn, 2000);
}
if (document.querySelector("[data-waits]")) waitToBeLetIn();
