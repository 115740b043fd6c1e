/* Our own optional modules. Each is a shared object that puts a C++ library behind C functions. */
#ifndef EW_BASE_MODULE_H
#define EW_BASE_MODULE_H

#define EW_MODULE_EXPORT __attribute__((visibility("default")))

/* Loads a module, such as "draco", for good, and gives one of its functions; or NULL, with the
 * cause in dlerror(). Modules lie in $EDGEWISE_MODULES, in the build folder of a program that has
 * not been installed, or where this version installs them. */
void *ew_module_function(const char *module, const char *function);

#endif
