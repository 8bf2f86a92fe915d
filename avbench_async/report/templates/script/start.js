startZoom();
startReviewer();
source.start();
startList();
Promise.resolve(source.worst()).then(showWorst);
