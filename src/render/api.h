/* ---- Cameras and rendering ---- */
