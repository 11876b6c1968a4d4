// memtray's cookie ends when it quits. The key that came with the first link gets this browser a new one.
// Another program may serve pages at this address while memtray is away, so the key is kept where no script can read it.
const HMAC = { name: "HMAC", hash: "SHA-256" };
const bytesOf = (text) => new TextEncoder().encode(text);
const resultOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function keyStore() {
  const opening = indexedDB.open("memtray");
  opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
  return (await resultOf(opening)).transaction("keys", "readwrite").objectStore("keys");
}

async function keepHandedKey() {
  const handover = `key-memtray-${location.port}=`;
  const handed = document.cookie.split("; ").find((cookie) => cookie.startsWith(handover));
  if (!handed) return;
  const key = await crypto.subtle.importKey("raw", bytesOf(handed.slice(handover.length)), HMAC, false, ["sign"]);
  await resultOf((await keyStore()).put(key, "key"));
  document.cookie = `${handover}; max-age=0; path=/`;
}

const keyIsKept = keepHandedKey().catch(() => {});

async function proofOfKey(challenge) {
  await keyIsKept;
  const key = await resultOf((await keyStore()).get("key"));
  const signature = await crypto.subtle.sign(HMAC, key, bytesOf(challenge));
  return btoa(String.fromCharCode(...new Uint8Array(signature)));
}

async function signIn() {
  const enter = (headers) => fetch("/enter", { method: "POST", headers });
  try {
    const first = await enter({});
    if (first.ok) return true;
    const proof = await proofOfKey(first.headers.get("Browser-Challenge"));
    // The last call shows that the browser kept the cookie.
    return (await enter({ "Browser-Proof": proof })).ok && (await enter({})).ok;
  } catch {
    return false;
  }
}

// The signed-out page gives way to the one that was asked for, as soon as any tab has signed in.
async function waitToBeLetIn() {
  if (await signIn()) return location.pathname === "/enter" ? location.replace("/") : location.reload();
  document.querySelector("[data-waits]").hidden = false;
  setTimeout(waitToBeLetIn, 2000);
}
if (document.querySelector("[data-waits]")) waitToBeLetIn();
