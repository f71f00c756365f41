tronc_add_layer(tronc_compiler .)
