ringscan_add_test(test_simulator.c simulator scenario.c disk.c consumer.c world.c)
