// What the browser keeps for a page. A browser may forbid that, as in a course site's frame, and the
// page then goes on without.

/**
 * @param {() => Storage} storage
 * @param {string} key
 */
function slot(storage, key) {
  return {
    /** @returns {string | null} */
    read() {
      try {
        return storage().getItem(key);
      } catch {
        return null;
      }
    },

    /** @param {string} text */
    write(text) {
      try {
        storage().setItem(key, text);
      } catch {
        // Nothing is kept.
      }
    },
  };
}

/** @param {string} key */
export const keptForGood = (key) => slot(() => localStorage, key);

/** @param {string} key */
export const keptForThisTab = (key) => slot(() => sessionStorage, key);
