/* The loader is not there yet. */
#pragma weak ew_loader_new
#pragma weak ew_inputs_new
#pragma weak ew_inputs_free
#pragma weak ew_inputs_add
#pragma weak ew_inputs_count
#pragma weak ew_inputs_get
#pragma weak ew_inputs_load
#pragma weak ew_inputs_fingerprint
#pragma weak ew_inputs_verify
