%% Erlang/OTP: gen_servers, each linked to the process that started it.
%% erl -noshell -run erlang_side main WORK NUMBER...
-module(erlang_side).
-behaviour(gen_server).
-export([main/1, init/1, handle_call/3, handle_cast/2]).

-define(RING, 1000).
-define(BATCH, 1000).

main([Work | Numbers]) ->
    %% The boot process traps exits. They would pile up unread, and each start would search past them.
    process_flag(trap_exit, false),
    Figures = work(Work, [list_to_integer(N) || N <- Numbers]),
    Fields = [io_lib:format("\"~s\": ~f", [Name, Value]) || {Name, Value} <- Figures],
    io:format("{~s}~n", [lists:join(", ", Fields)]),
    halt().

work("ring", [Hops]) ->
    [First | Rest] = Stations = start_many(?RING),
    [ok = gen_server:call(S, {wire, Next, self()}) || {S, Next} <- lists:zip(Stations, Rest ++ [First])],
    Rate = rate(Hops, fun(N) -> gen_server:cast(First, N), receive finished -> ok end end),
    Seen = Hops + Hops div 10,
    Seen = lists:sum([gen_server:call(S, seen) || S <- Stations]),
    [{messages, Rate}];
work("calls", [Count]) ->
    [Server] = start_many(1),
    [{calls, rate(Count, fun(N) -> N = count_up(Server, N, 0) end)}];
work("start", [Count]) ->
    start_and_stop(Count div 10),
    start_and_stop(Count);
work("memory", [Count]) ->
    Before = resident(),
    Servers = start_many(Count),
    Count = lists:foldl(fun(S, Sum) -> Sum + gen_server:call(S, 0) end, 0, Servers),
    erlang:garbage_collect(),
    [{bytes, (resident() - Before) / length(Servers)}];
work("processes", [Messages, RoundTrips, Port]) ->
    %% Only the far node listens, on loopback and at a given port, so no epmd is left running.
    Cookie = atom_to_list(erlang:get_cookie()),
    {ok, Peer, Node} = peer:start_link(#{
        name => far, host => "127.0.0.1", longnames => true, connection => standard_io,
        args => ["-start_epmd", "false", "-erl_epmd_port", integer_to_list(Port), "-setcookie", Cookie,
                 "-kernel", "inet_dist_use_interface", "{127,0,0,1}",
                 "-pa", filename:dirname(code:which(?MODULE))]}),
    {ok, Adder} = erpc:call(Node, gen_server, start, [?MODULE, 0, []]),
    link(Adder),
    Figures = [{messages, rate(Messages, fun(N) -> stream(Adder, N div ?BATCH) end)},
               {calls, rate(RoundTrips, fun(N) -> N = count_up(Adder, N, 0) end)}],
    unlink(Adder),
    peer:stop(Peer),
    Figures.

start_many(Count) -> start_many(Count, []).

start_many(0, Servers) -> Servers;
start_many(Count, Servers) ->
    {ok, Server} = gen_server:start_link(?MODULE, 0, []),
    start_many(Count - 1, [Server | Servers]).

start_and_stop(Count) ->
    {Starting, Servers} = timer:tc(fun() -> start_many(Count) end),
    Shuffled = [S || {_, S} <- lists:sort([{rand:uniform(), S} || S <- Servers])],
    {Stopping, false} = timer:tc(fun() ->
        lists:foreach(fun gen_server:stop/1, Shuffled),
        lists:any(fun erlang:is_process_alive/1, Shuffled)
    end),
    [{starts, Count * 1.0e6 / Starting}, {stops, Count * 1.0e6 / Stopping}].

count_up(_, 0, Number) -> Number;
count_up(Server, Left, Number) -> count_up(Server, Left - 1, gen_server:call(Server, Number)).

stream(_, 0) -> ok;
stream(Adder, Batches) ->
    [gen_server:cast(Adder, {add, N}) || N <- lists:seq(0, ?BATCH - 1)],
    ?BATCH * (?BATCH - 1) div 2 = gen_server:call(Adder, total),
    stream(Adder, Batches - 1).

rate(Count, Work) ->
    Work(Count div 10),
    {Microseconds, _} = timer:tc(Work, [Count]),
    Count * 1.0e6 / Microseconds.

resident() ->
    {ok, File} = file:open("/proc/self/status", [read, binary]),
    {ok, Status} = file:read(File, 65536),
    ok = file:close(File),
    {match, [Kilobytes]} = re:run(Status, "VmRSS:\\s*(\\d+)", [{capture, [1], list}]),
    1024 * list_to_integer(Kilobytes).

%% The state is a total, or in the ring {Next, Finish, Seen}.
init(Total) -> {ok, Total}.

handle_call(Number, _, State) when is_integer(Number) -> {reply, Number + 1, State};
handle_call(total, _, Total) -> {reply, Total, 0};
handle_call({wire, Next, Finish}, _, _) -> {reply, ok, {Next, Finish, 0}};
handle_call(seen, _, {_, _, Seen} = State) -> {reply, Seen, State}.

handle_cast({add, Number}, Total) -> {noreply, Total + Number};
handle_cast(1, {Next, Finish, Seen}) ->
    Finish ! finished,
    {noreply, {Next, Finish, Seen + 1}};
handle_cast(Count, {Next, Finish, Seen}) ->
    gen_server:cast(Next, Count - 1),
    {noreply, {Next, Finish, Seen + 1}}.
