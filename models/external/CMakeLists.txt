target_sources(hcasim_models PRIVATE card.cc pci_device.cc)
