/* ---- Line drawings ---- */
