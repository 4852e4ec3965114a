// The page's side of a visit: it keeps its controls on the server, waits out a dropped connection, takes up its work
// again after a reload, and starts afresh once the server has deleted that work.
(() => {
  const CHECK_IN_MS = 20000;
  const SETTLE_MS = 300; // after a control changes
  const RETRY_MS = 1000;
  const MOST_PARTING_BYTES = 30000; // what a browser still sends for a page that is closing
  const OFFLINE = "The server cannot be reached. Trying again…";
  const NOT_DELETED = "Nothing was deleted.";

  const { app_id: server, username: user } = gradio_config;
  const session = window.__gradio_session_hash__;
  const last = history.state?.facecore ?? {}; // unlike storage, this is there when cookies are blocked
  const fetchOnce = window.fetch.bind(window);
  let unsent = {};
  let [isOpen, hasActed, isReloading] = [false, false, false];
  let timer;
  let windows; // this browser's other windows of the page
  let checkingIn = Promise.resolve();

  facecore.kept = {};

  // Without a cookie, the session is what shows a file to be this visitor's.
  facecore.fetchFile = (url) => fetchOnce(url, { headers: { "X-Facecore-Session": session } });

  facecore.say = (words, role = "status") => {
    document.getElementById("notice")?.remove();
    const notice = Object.assign(document.createElement("div"), { id: "notice", role });
    const close = Object.assign(document.createElement("button"), { ariaLabel: "Close", textContent: "×" });
    close.onclick = () => notice.remove();
    document.body.append(notice);
    notice.append(words, close);
    return notice;
  };

  // Call the server past Gradio's client, which goes dead at its first failure.
  const call = async (name, ...data) => {
    const body = JSON.stringify({ data, session_hash: session });
    const keepalive = body.length < MOST_PARTING_BYTES;
    const headers = { "Content-Type": "application/json" };
    const reply = await fetchOnce(`gradio_api/run/${name}`, { method: "POST", headers, body, keepalive });
    if (!reply.ok) throw Object.assign(new Error(name), { isLoggedOut: [401, 403].includes(reply.status) });
    return (await reply.json()).data[0];
  };

  const remember = (facts) => history.replaceState({ facecore: { session, server, user, ...facts } }, "");

  const reload = (facts) => {
    if (isReloading) return;
    isReloading = true;
    remember(facts);
    location.reload();
  };

  const unsaved = () =>
    Object.keys(facecore.kept)
      .filter((name) => name.startsWith("unsaved-"))
      .map((name) => name.replace("unsaved-", ""))
      .filter((work) => ![facecore.kept[`saved-${work}`], ""].includes(facecore.kept[`unsaved-${work}`]));

  const send = async (state = document.visibilityState) => {
    const [changes, acted] = [unsent, hasActed];
    [unsent, hasActed] = [{}, false];
    try {
      const visit = await call("check_in", changes, acted, state, unsaved());
      if (!visit && state !== "closing") reload();
      return visit;
    } catch (error) {
      [unsent, hasActed] = [{ ...changes, ...unsent }, hasActed || acted];
      throw error;
    }
  };

  // One at a time, so that an older value never arrives after a newer one.
  const checkIn = () => (checkingIn = checkingIn.catch(() => {}).then(() => send()));

  const isReachable = async () => {
    if (!isOpen || isReloading) return true;
    try {
      remember(); // Gradio's own links wipe the history's state
      await checkIn();
      return true;
    } catch (error) {
      if (error.isLoggedOut) reload();
      return false;
    }
  };

  facecore.keep = (name, value) => {
    facecore.kept[name] = value;
    unsent[name] = JSON.stringify(value);
    clearTimeout(timer);
    timer = setTimeout(isReachable, SETTLE_MS);
  };

  // Return what the controls held before this load, by name.
  facecore.open = async (expiry) => {
    const wasReloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    const previous = (last.user === user && last.session) || "";
    const kept = await call("open_page", previous, wasReloaded);
    for (const [name, value] of Object.entries(kept ?? {})) facecore.kept[name] = JSON.parse(value);
    isOpen = true;
    remember();
    if (last.deleted) facecore.say("Your photos, results and gallery have been deleted from the server.");
    else if (previous && !kept && last.server !== server) facecore.say("The server was restarted, and your work on this page is gone.");
    else if (previous && !kept && wasReloaded) facecore.say(`This page has been cleared: its time ran out, or a newer window has its work. ${expiry}`);
    return kept ? facecore.kept : {};
  };

  facecore.deleteAll = async () => {
    try {
      const { unsaved: works = [] } = (await checkIn()) ?? {};
      if (works.length && !confirm(`You have not downloaded your ${works.join(" or your ")}. Delete everything anyway?`)) return;
      await call("delete");
    } catch ({ isLoggedOut }) {
      const why = isLoggedOut ? "Your login has ended: reload, log in" : "The server could not be reached: check your connection";
      return void facecore.say(`${NOT_DELETED} ${why}, and press the button again.`, "alert");
    }
    windows?.postMessage(user);
    reload({ deleted: true });
  };
  try {
    windows = new BroadcastChannel("facecore-deleted");
    windows.onmessage = async ({ data }) => data === user && !(await call("check_in", {}, false, "hidden", unsaved())) && reload({ deleted: true });
  } catch {
    // Firefox refuses a channel where cookies are blocked. Each window is then a visitor of its own, with nobody to tell.
  }

  let reconnecting = null;
  const reconnect = async () => {
    let notice;
    while (!(await isReachable())) {
      notice ??= facecore.say(OFFLINE, "alert");
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    notice?.remove();
    reconnecting = null;
  };

  // A request that finds the network down waits for it. If an answer breaks off instead, Gradio asks for /app_id until
  // it gets one, and then reloads the page.
  window.fetch = async (resource, options) => {
    const url = String(resource);
    if (url.endsWith("/app_id") && !isReloading) {
      await (reconnecting ??= reconnect());
      reload();
      return Response.error();
    }
    try {
      return await fetchOnce(resource, options);
    } catch (error) {
      if (error.name === "AbortError" || !url.includes("/gradio_api/")) throw error;
      await (reconnecting ??= reconnect());
      return fetchOnce(resource, options);
    }
  };

  setInterval(isReachable, CHECK_IN_MS);
  addEventListener("pagehide", () => isOpen && send("closing").catch(() => {}));
  addEventListener("online", isReachable);
  addEventListener("visibilitychange", isReachable);
  for (const action of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(action, () => (hasActed = true), { capture: true, passive: true });
  }
  addEventListener("beforeunload", (event) => !isReloading && unsaved().length && event.preventDefault());
})();
