## Settings, devices, queues, scopes, graphs, the trace and the profile, on mock's devices.

%!function [ctx, saxpy, y, x] = start (varargin)
%!  ctx = yoke.context ("backend", "mock", "mock.devices", 2, varargin{:});
%!  saxpy = ctx.load (file_in_loadpath ("kernels.cl")).saxpy;
%!  y = ctx.zeros (1, 100, "single");
%!  x = ctx.buffer (single (1:100));
%!endfunction

%!test  # a bad setting is named
%! fails (@() yoke.context ("bakend", "mock"), "yoke:config", "backend");
%! fails (@() yoke.context ("backend"), "yoke:argument", "pairs");
%! fails (@() yoke.context ("profile", {}), "yoke:argument", "profile");
%! fails (@() yoke.queue (1), "yoke:argument", "help yoke.context");

%!test  # buffers stay on the device, and an index moves only what it picks
%! [ctx, saxpy, y, x] = start ();
%! ctx.compute_begin ("loop");
%! for i = 1:10
%!   saxpy (y, x, 1, "size", 100);
%! endfor
%! ctx.compute_end ();
%! assert (y([13, 11]), single ([130, 110]));
%! stats = ctx.stats;
%! assert ([stats.launches, stats.uploads, stats.downloads, stats.download_bytes], [10, 1, 1, 8]);

%!test  # a row of a matrix moves its own bytes, in one copy each way
%! [ctx, saxpy] = start ();
%! u = ctx.zeros (100, 50, "single");
%! saxpy (u, u, 1, "size", 5000);
%! u(7, :) = 1:50;
%! saxpy (u, u, 1, "size", 5000);
%! assert (u(7, :), single (2:2:100));
%! stats = ctx.stats;
%! assert ([stats.uploads, stats.upload_bytes, stats.downloads, stats.download_bytes], [1, 200, 1, 200]);

%!test  # clearing a buffer frees it, and what is left keeps the context open
%! [ctx, saxpy, y, x] = start ();
%! saxpy (y, x, 2, "size", 100);
%! ctx.finish ();
%! before = ctx.stats.device_bytes;
%! clear x;
%! assert (ctx.stats.device_bytes, before / 2);
%! clear ctx;
%! saxpy (y, y, 1, "size", 100);
%! assert (y(100), single (400));

%!test  # closing the context ends what it owns
%! [ctx, saxpy, y, x] = start ();
%! ctx.close ();
%! fails (@() saxpy (y, x, 2, "size", 100), "yoke:released", "closed");
%! fails (@() ctx.zeros (1), "yoke:released", "closed");

%!test  # queues on two devices share data, and events time them
%! [ctx, saxpy, y, x] = start ();
%! devices = ctx.devices ();
%! mocks = devices(strcmp ({devices.backend}, "mock"));
%! assert ([mocks.index], [0, 1]);
%! first = ctx.queue ("device", "mock:0", "priority", 1);
%! second = ctx.queue ("device", mocks(2));
%! assert ([first.device.index, second.device.index, ctx.device(1).index], [0, 1, 1]);
%! before = second.record ("timed", true);
%! saxpy (y, x, 1, "size", 100, "queue", first);
%! second.wait (first.record ());
%! saxpy (y, x, 2, "size", 100, "queue", second);
%! after = second.record ("timed", true);
%! second.flush ();
%! assert (after.wait ());
%! assert (before.wait (0));
%! assert (before.elapsed (after) > 0);
%! second.finish ();
%! assert (gather (y), single (3:3:300));
%! fails (@() ctx.queue ("device", 7), "yoke:device", "7");

%!test  # a scope closes what was not kept or exported
%! ctx = start ();
%! ctx.scope_begin ();
%! [lost, kept, exported] = deal (ctx.buffer (1), ctx.buffer (2), ctx.buffer (3));
%! kept.keep ();
%! exported.export ();
%! ctx.scope_end ();
%! assert ([gather(kept), gather(exported)], [2, 3]);
%! fails (@() gather (lost), "yoke:released", "buffer");
%! fails (@() ctx.scope_end (), "yoke:state", "scope");

%!test  # a graph runs only when replayed, and sees new data and numbers
%! [ctx, saxpy, y, x] = start ();
%! g = ctx.record_begin ();
%! saxpy (y, x, 1, "size", 100);
%! saxpy (y, x, 10, "size", 100);
%! fails (@() gather (y), "yoke:state", "record");
%! g.record_end ();
%! assert (y(1), single (0));
%! g.replay (3);
%! assert (y(1), single (33));
%! x(1) = 2;
%! g.set ("a", 100, "launch", 2);
%! g.replay ();
%! assert (y(1), single (33 + 2 + 200));

%!test  # the trace goes through Octave
%! [ctx, saxpy, y, x] = start ("trace", "copies");
%! x.set_label ("100%s mine");
%! assert (! isempty (strfind (evalc ('saxpy (y, x, 1, "size", 100)'), "100%s mine")));

%!test  # the profile
%! [ctx, saxpy, y, x] = start ("profile", true);
%! q = ctx.queue ();
%! saxpy (y, x, 1, "size", 100, "queue", q);
%! q.mark ("here");
%! [records, dropped] = ctx.profile_records ();
%! of_kind = @(kind) records(strcmp ({records.kind}, kind));
%! assert ({of_kind("kernel").name, of_kind("marker").name, of_kind("upload").bytes, dropped},
%!         {"saxpy", "here", 400, 0});
%! assert (all ([records.started] <= [records.ended]));
%! ctx.profile_save ("trace.json");
%! assert (! isempty (strfind (fileread ("trace.json"), "saxpy")));
%! ctx.profile_clear ();
%! assert (isempty (ctx.profile_records ()));
%! evalc ("ctx.close ()");

%!test  # a failure of the device is an error, after which the data is as it was
%! [ctx, saxpy, y, x] = start ("mock.fail", "launch:1");
%! fails (@() saxpy (y, x, 1, "size", 100), "yoke:device", "launch");
%! assert (gather (x), single (1:100));

%!test  # every public function, class and method of a context has help
%! folder = fullfile (fileparts (which ("__yoke__")), "+yoke");
%! names = strcat ("yoke.", regexprep (readdir (folder).', '^@|\.m$|^[.+].*', ""));
%! names(strcmp (names, "yoke.")) = [];
%! assert (numel (names), 20);
%! for name = [names, {"gpuArray"}]
%!   assert (numel (get_help_text (name{1})) > 40, "%s has no help", name{1});
%! endfor
%! title = @(name) strtrim (strtok (get_help_text (name), "\n"));
%! assert (cellfun (title, {"yoke.context", "yoke.load", "@yoke_buffer/close"}, "UniformOutput", false),
%!         {"ctx = yoke.context ()", "prog = yoke.load (file, ...)", "x.close ()"});
%! if (compare_versions (OCTAVE_VERSION, "9", "<"))
%!   assert (title ("yoke.context.load"), "prog = ctx.load (file, ...)");
%! endif
%! assert (methods ("yoke.event"), {"close"; "delete"; "elapsed"; "keep"; "wait"});
%! assert (regexp (yoke.version (), '^\d+\.\d+\.\d+$'), 1);
