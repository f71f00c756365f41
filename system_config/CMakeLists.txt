tronc_add_layer(tronc_system_config .)
