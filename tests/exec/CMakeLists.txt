# Programs that know nothing of the simulator, run under hcasim exec.

add_subdirectory(verbs)

# exec_test(NAME COMMAND...) runs the command in the sandbox. A build with sanitizers leaves out
# perftest and pyverbs.
function(exec_test name)
  add_test(NAME "exec: ${name}"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sandbox $<TARGET_FILE:hcasim>
                   $<TARGET_FILE:hcasim_preload> $<TARGET_FILE:exec_tests>
                   $<TARGET_FILE:faulty_provider> $<TARGET_FILE:hcasim_key_costs> -- ${ARGN})
  set_tests_properties("exec: ${name}" PROPERTIES LABELS exec TIMEOUT 180)
  if(name MATCHES "pyverbs|ib_[a-z]+_(lat|bw)|order of stores")
    set_property(TEST "exec: ${name}" APPEND PROPERTY LABELS slow)
  endif()
endfunction()

# A server and its client, started in each of the `starters` ways. The server has the second card.
function(exec_pair device name pattern server client)
  foreach(starter IN LISTS starters)
    exec_test("${device} ${name}, by ${starter}"
              check_pair ${starter} ${device} ${pattern} ${server} ${client})
  endforeach()
endfunction()

# exec_device(DEVICE PREFIX text PYVERBS count LACKS feature... DEVINFO field=value...
#             [LATENCY_OPTIONS text] [ALLOW rule...] [THOROUGH])
# Runs everything that the device has the features for. Those are also the tags of the cases:
#   ib            the InfiniBand transport, whose QPs connect without rdma_cm
#   iwarp         the other transport
#   uc, ud, xrc   those services
#   srq, atomics
#   mw1, mw2      memory windows of each type
# All run with --strict. ALLOW has the provider's known faults, which only the cases and pyverbs meet.
# THOROUGH adds the variations that try hosting more than the card.
function(exec_device device)
  cmake_parse_arguments(PARSE_ARGV 1 card THOROUGH "PREFIX;PYVERBS;LATENCY_OPTIONS" "DEVINFO;LACKS;ALLOW")
  set(starters server)
  set(timed_runs 2)
  if(card_THOROUGH)
    list(APPEND starters script)
    set(timed_runs 5)
  endif()
  list(TRANSFORM card_ALLOW PREPEND --allow=)
  set(hosted hcasim exec --strict ${card_ALLOW} --device ${device} --)
  set(server "-p $PORT -d ${card_PREFIX}1")
  set(client "-p $PORT -d ${card_PREFIX}0")

  exec_test("${device} ibv_devinfo" ${hosted} check_devinfo ${card_PREFIX} ${card_DEVINFO})
  exec_test("${device} pyverbs" ${hosted} check_pyverbs ${card_PREFIX}0 ${card_PYVERBS})

  list(TRANSFORM card_LACKS REPLACE ".+" "~[\\0]" OUTPUT_VARIABLE exclusions)
  string(JOIN "" selection ${exclusions})
  set(cases exec_tests --warn NoTests ${selection})
  exec_test("${device} verbs cases" ${hosted} ${cases})
  exec_test("${device} verbs cases, with wrapped ops" env HCASIM_CAPTURE=wrap ${hosted} ${cases})
  exec_test("${device} verbs cases, with the order of stores" env HCASIM_STORE_ORDER=1 ${hosted}
            ${cases})

  set(rping "rping -p $PORT -a 127.0.0.2 -C 10 -vV")
  exec_pair(${device} rping "rdma-ping-9:" "${rping} -s" "${rping} -c")
  exec_pair(${device} rdma_client "end 0" "rdma_server -p $PORT"
            "rdma_client -p $PORT -s 127.0.0.2")
  exec_pair(${device} ucmatose "return status 0" "ucmatose -p $PORT -c 4 -m"
            "ucmatose -p $PORT -c 4 -m -s 127.0.0.2")
  if(NOT ud IN_LIST card_LACKS)
    exec_pair(${device} udaddy "return status 0" udaddy "udaddy -s 127.0.0.2")
  endif()

  if(NOT ib IN_LIST card_LACKS)
    exec_test("${device} timed ib_write_lat" check_timed ${device} ${card_PREFIX} ${timed_runs})

    set(programs rc uc ud srq xsrq)
    set(needs ib uc ud srq xrc)
    foreach(program need IN ZIP_LISTS programs needs)
      if(NOT need IN_LIST card_LACKS)
        set(command "ibv_${program}_pingpong -n 100")
        exec_pair(${device} ibv_${program}_pingpong "^(100 iters in|success)" "${command} ${server}"
                  "${command} ${client} 127.0.0.1")
      endif()
    endforeach()
  endif()

  set(operations write read send atomic)
  if(atomics IN_LIST card_LACKS)
    list(REMOVE_ITEM operations atomic)
  endif()
  foreach(operation IN LISTS operations)
    foreach(measure lat bw)
      set(connections -R)
      if(NOT ib IN_LIST card_LACKS AND (card_THOROUGH OR measure STREQUAL lat))
        list(APPEND connections "")
      endif()
      foreach(connection IN LISTS connections)
        string(STRIP "ib_${operation}_${measure} ${connection}" command)
        # A TCP address says nothing about cards, but rdma_cm's names one.
        set(address 127.0.0.1)
        if(connection)
          set(address 127.0.0.2)
        endif()
        set(options "-F -n 50")
        if(measure STREQUAL lat AND operation MATCHES "write|send")
          string(APPEND options " ${card_LATENCY_OPTIONS}")
        endif()
        exec_pair(${device} ${command} "^ *[0-9]+ +50 +[0-9.]+ +[0-9.]+"
                  "${command} ${options} ${server}" "${command} ${options} ${client} ${address}")
      endforeach()
    endforeach()
  endforeach()
endfunction()

exec_device(connectx3 PREFIX mlx4_ PYVERBS 86 LACKS iwarp THOROUGH
            DEVINFO vendor_id=0x02c9 vendor_part_id=4099 link_layer=InfiniBand max_sge=32
                    max_qp_wr=16351 max_cqe=4194303 device_cap_flags=0x057e9c66
                    atomic_cap=ATOMIC_HCA active_width=4X)

# libmthca refuses a request with -1, and not with an errno.
exec_device(tavor PREFIX mthca PYVERBS 64 LACKS iwarp xrc mw1 mw2 ALLOW post-result-wrong
            DEVINFO vendor_id=0x02c9 vendor_part_id=23108 link_layer=InfiniBand max_mtu=2048)
exec_device(arbel PREFIX mthca PYVERBS 64 LACKS iwarp xrc mw1 mw2 ALLOW post-result-wrong
            DEVINFO vendor_id=0x02c9 vendor_part_id=25218 link_layer=InfiniBand max_mtu=2048)
exec_device(x722 PREFIX irdma PYVERBS 26 LACKS ib uc ud xrc srq atomics mw2 LATENCY_OPTIONS "-I 48"
            DEVINFO transport=iWARP vendor_id=0x8086 link_layer=Ethernet max_sge=3 max_sge_rd=1
                    atomic_cap=ATOMIC_NONE)

exec_test("a faulty provider is found out" check_findings)
exec_test("two runs at once do not meet" check_two_runs)

exec_test("key costs of the preset are recovered" check_key_costs)
exec_test("key costs of a slow bind are recovered" check_key_costs 600 90)
exec_test("key costs of a slow invalidate are recovered" check_key_costs 90 800)
exec_test("key costs are refused with a reason" check_key_costs_refusals)
exec_test("calibrate from ib_write_lat and ib_read_lat" check_calibrate)
